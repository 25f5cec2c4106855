export { AppFailure, tailOf } from './portable/app-failure';
