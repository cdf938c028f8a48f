import { useMemo } from "react";

import { useClusters } from "./fit";

/** How the analysis's times are shown: in their unit, or as the names of stages. */
export function useTimes() {
  const { time_unit, stages } = useClusters().data ?? {};
  return useMemo(() => {
    const unit = stages?.length ? "stage" : time_unit;
    return {
      titled: (title: string) => (unit ? `${title} (${unit})` : title),
      /** A time between two stages goes by the later, by which it has come. */
      format(time: number | null, digits = 4): string {
        if (time === null) return "–";
        return stages?.[Math.ceil(time) - 1] ?? String(Number(time.toPrecision(digits)));
      },
    };
  }, [time_unit, stages]);
}
