import { brokenImages, coveredControls, horizontalOverflow } from './in-page/box-rules';
import { Geometry } from './in-page/geometry';
import { rememberScrolling } from './in-page/scrolling';
import { clippedText, overlappingText } from './in-page/text-rules';

const RULES = [clippedText, overlappingText, horizontalOverflow, brokenImages, coveredControls];

/** The source of `(root: Element) => LayoutFault[]`, to be run in a page. It leaves the page as it was. */
export const LAYOUT_FAULTS = `(root) => {
  const scrollBack = (${rememberScrolling.toString()})();
  const page = new (${Geometry.toString()})(root);
  const faults = [${RULES.join(',\n')}].flatMap((rule) => rule(page));
  scrollBack();
  return faults;
}`;
