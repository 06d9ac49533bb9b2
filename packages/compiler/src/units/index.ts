/** Programs that are made of several files. */
export type { ReadFile } from '../front/c/preprocessor/inputs.js';
export { gatherIncludes } from './gather-includes.js';
export { checkUnits, link, type SourceUnit } from './link.js';
