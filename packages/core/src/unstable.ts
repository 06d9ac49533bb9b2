/** Core's rules that our other packages follow too. Nothing here is promised to stay. */
export { dtypesFor } from './dtype.js';
export { FULL_PROFILE, TARGET_PROFILES } from './programs/profiles.js';
