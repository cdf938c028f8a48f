import { Checkbox } from "@mantine/core";

import { useCore } from "./core";
import { hasStability, useFit } from "./fit";

export function CoreChoice() {
  const [core, setCore] = useCore();
  return (
    hasStability(useFit().score) && (
      <Checkbox
        size="xs"
        label="Core genes only"
        title="Those that return to their cluster in at least 90% of simulated repeats"
        checked={core}
        onChange={(event) => setCore(event.currentTarget.checked)}
      />
    )
  );
}
