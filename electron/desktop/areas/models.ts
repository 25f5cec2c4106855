import { errorMessage } from '#shared/error-message';
import type { modelCommands, ModelsState } from '#shared/ipc/models';
import { ANTHROPIC } from '#shared/providers';
import type { Area, Desk } from '../area';

export function modelsArea(desk: Desk): Area<typeof modelCommands> {
  const { models, providers, settings, vault } = desk.host;
  function problem(): string | undefined {
    try {
      return void models.require(settings.current.model);
    } catch (error) {
      return errorMessage(error);
    }
  }
  const state = (): ModelsState => ({
    providers: providers.list(),
    models: models.known(),
    problem: problem(),
    hasKeyring: vault.hasKeyring,
  });
  for (const changed of [settings.changed, models.listed])
    changed.on(() => desk.push('models.changed', state()));

  return {
    handlers: {
      'models.state': state,
      'models.saveProvider': ({ provider, key }) => providers.save(provider, key),
      'models.removeProvider': ({ id }) => providers.remove(id),
      'models.testProvider': ({ id }) => models.test(id),
      'models.refresh': () => models.refresh(ANTHROPIC),
    },
  };
}
