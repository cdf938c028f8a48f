import { Table, Text } from "@mantine/core";

import type { Dataset } from "./draft";

/** How many samples each condition has at each time: a gap or a typing error shows at a glance. */
export function DesignGrid({ dataset }: { dataset: Dataset }) {
  const used = dataset.samples.filter((sample) => sample.included && sample.time != null);
  const times = [...new Set(used.map((sample) => sample.time!))].toSorted((a, b) => a - b);
  const conditions = [...new Set(used.map((sample) => sample.condition ?? ""))];
  const isLongAndPlain = times.length > 10 && used.length === times.length;
  if (times.length === 0 || isLongAndPlain) return null;
  const count = (condition: string, time: number) =>
    used.filter((sample) => (sample.condition ?? "") === condition && sample.time === time).length;
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must scroll it
    <div tabIndex={0} role="group" aria-label="Design" style={{ maxHeight: 180, overflow: "auto" }}>
      <Table fz="xs" verticalSpacing={3} horizontalSpacing={4} style={{ whiteSpace: "nowrap" }}>
        <Table.Thead>
          <Table.Tr c="gray.7">
            <Table.Th ps={0} fw={600}>
              Samples at {dataset.time_unit?.split(" after")[0] ?? "time"}
            </Table.Th>
            {times.map((time) => (
              <Table.Th key={time} ta="center" fw={600}>
                {time}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {conditions.map((condition) => (
            <Table.Tr key={condition}>
              <Table.Th scope="row" ps={0} title={condition}>
                <Text size="xs" fw={400} maw={110} truncate>
                  {condition || (conditions.length > 1 ? "no condition" : "all")}
                </Text>
              </Table.Th>
              {times.map((time) => (
                <Table.Td key={time} ta="center" bg={count(condition, time) ? "ink.0" : undefined}>
                  {count(condition, time) || "–"}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
