/** The constants of the estimates. The benchmark's `costs` command fits them to the times of drawn shapes. */
import table from './costs.json' with { type: 'json' };
import type { DirectCosts } from './direct/cost.js';
import type { LaunchCosts } from './estimate.js';
import type { TiledCosts } from './gpu-cost.js';
import type { HopperCosts } from './hopper/cost.js';
import type { UnitCosts } from './unit-cost.js';

export interface Costs {
  readonly launch: LaunchCosts;
  readonly tiled: TiledCosts;
  readonly direct: DirectCosts;
  readonly units: UnitCosts;
  readonly hopper: HopperCosts;
}

type Changes = { readonly [Name in keyof Costs]?: Partial<Costs[Name]> };

/** The usual ones are CUDA's. Another driver has its own where its launches or its compiler differ. */
export function costsOn(driver: string): Costs {
  const { usual } = table;
  const own = (table.drivers as Partial<Record<string, Changes>>)[driver];
  return {
    launch: { ...usual.launch, ...own?.launch },
    tiled: { ...usual.tiled, ...own?.tiled },
    direct: { ...usual.direct, ...own?.direct },
    units: { ...usual.units, ...own?.units },
    hopper: { ...usual.hopper, ...own?.hopper },
  };
}
