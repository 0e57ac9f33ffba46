import type { DataType, FilterLayout, Layout } from '../types.ts';

/** The fields of lw_attributes. src/lanewise.h says which operators read which. */
export interface Attributes {
  clamp?: readonly [min: number, max: number];
  /** The name of an elementwise operator. */
  activation?: string;
  alpha?: number;
  beta?: number;
  dtype?: DataType;
  axis?: number;
  count?: number;
  axes?: readonly number[];
  shape?: readonly number[];
  keepsDimensions?: boolean;
  border?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  before?: readonly number[];
  after?: readonly number[];
  strides?: readonly number[];
  layout?: Layout;
  padding?: 'explicit' | 'same' | 'same-lower';
  dilations?: readonly number[];
  window?: readonly number[];
  size?: readonly number[];
  ceil?: boolean;
  countPadding?: boolean;
  filterLayout?: FilterLayout;
  groups?: number;
  algorithm?: 'auto' | 'direct' | 'winograd';
  runsOnce?: boolean;
  nearest?: boolean;
  corners?: 'half-pixel' | 'align' | 'asymmetric';
  interpolation?: 'linear' | 'nearest' | 'cubic';
  reduction?: 'none' | 'add' | 'mul' | 'maximum' | 'minimum';
  takesLast?: boolean;
  exclusive?: boolean;
  reverses?: boolean;
  smallest?: boolean;
  upper?: boolean;
  centred?: boolean;
  couplesGates?: boolean;
  resetsAfter?: boolean;
}
