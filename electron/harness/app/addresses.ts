export { isLoopback } from '#shared/loopback';
export { portOf, withPorts } from './portable/addresses';
