import { Checkbox, Group, Slider, Text } from "@mantine/core";
import { useState } from "react";

import type { Schemas } from "@/api/client";
import { Choice } from "@/components/Choice";
import { CoreChoice } from "@/results/CoreChoice";

import { ARRANGEMENTS, scaleLabels, SPACINGS, STYLES, usePanelOptions } from "./options";

export function Toolbar({ overview }: { overview: Schemas["Clusters"] }) {
  const { options, ...set } = usePanelOptions(overview);
  const [dragged, setDragged] = useState<number>();
  const posterior = dragged ?? options.min_posterior;
  return (
    <Group gap="8px 18px">
      <Choice
        label="Scale"
        options={scaleLabels(overview)}
        value={options.scale}
        onChange={set.setScale}
      />
      <Choice label="Time" options={SPACINGS} value={options.spacing} onChange={set.setSpacing} />
      <Choice label="Genes" options={STYLES} value={options.style} onChange={set.setStyle} />
      {overview.conditions.length > 1 && (
        <Choice
          label="Conditions"
          options={ARRANGEMENTS}
          value={options.conditions}
          onChange={set.setConditions}
        />
      )}
      <Checkbox
        size="xs"
        label="Replicates"
        checked={options.replicates}
        onChange={(event) => set.showReplicates(event.currentTarget.checked)}
      />
      <CoreChoice />
      <Group gap={6} wrap="nowrap">
        <Text size="xs" c="dimmed" miw={92} aria-hidden>
          Posterior ≥ {posterior.toFixed(2)}
        </Text>
        <Slider
          w={110}
          size="sm"
          thumbLabel="Least posterior shown"
          label={null}
          min={0}
          max={0.99}
          step={0.01}
          value={posterior}
          onChange={setDragged}
          onChangeEnd={(value) => {
            set.setPosterior(String(value));
            setDragged(undefined);
          }}
        />
      </Group>
    </Group>
  );
}
