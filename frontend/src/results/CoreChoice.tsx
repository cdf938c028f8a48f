import { Checkbox } from "@mantine/core";

import { useCore, useHasCore } from "./core";

export function CoreChoice() {
  const [core, setCore] = useCore();
  return (
    useHasCore() && (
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
