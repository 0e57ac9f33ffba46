// Small models that use every supported operator and option. Sizes differ between height and width
// throughout, so that a swap of the two shows. LiteRT.js has no ports of int64 or bool, so such
// results are cast.
import { samples as arithmetic } from './arithmetic.js';
import { samples as detection } from './detection.js';
import { samples as layers } from './layers.js';
import { samples as moves } from './moves.js';
import { samples as subgraphs } from './subgraphs.js';

export const SAMPLES = [...layers, ...arithmetic, ...moves, ...subgraphs, ...detection];
