import { Box, Checkbox, SimpleGrid, Stack, Table, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";

import { api, type Schemas } from "@/api/client";
import { formatNumber, formatPercent, plural } from "@/components/format";
import { NumberField } from "@/components/NumberField";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import type { Settings } from "@/features/run/RunPanel";

import classes from "./data.module.css";
import { type Dataset, type Draft, filteringOf } from "./draft";
import { NamesInput } from "./NamesInput";

const THRESHOLDS = ["min_count", "fdr", "min_fold_change"] as const;
const REASONS: Record<string, string> = {
  "no data": "No data",
  "never detected": "Never detected",
  "not in list": "Not in your list",
  "low count": "Too low",
  "no change": "No significant change",
  "small change": "Change too small",
  "no difference": "No difference between conditions",
};
const USUAL_REASONS = ["no change"];

interface Props {
  dataset: Dataset;
  draft: Draft;
  reading: Settings;
}

export function GeneFilter({ dataset, draft, reading }: Props) {
  const { settings, change } = draft;
  const options = api.useQuery("get", "/api/v1/options", {}, { staleTime: Infinity });
  const wanted = JSON.stringify(filteringOf(settings));
  const [settled] = useDebouncedValue(wanted, 250);
  const counts = api.useQuery(
    "post",
    "/api/v1/datasets/{dataset_id}/filter",
    { params: { path: { dataset_id: dataset.id } }, body: { ...reading, ...JSON.parse(settled) } },
    { placeholderData: keepPreviousData, staleTime: Infinity },
  );
  const isStale = counts.isPlaceholderData || settled !== wanted;
  const isOff = Boolean(settings.all_genes || settings.genes);
  const misses = counts.data?.not_found ?? [];
  return (
    <Section
      title="Genes to cluster"
      description="Low and flat genes would make clusters out of noise. They are set aside, and stay in the results with the reason."
    >
      <Box className={classes.columns} style={{ columnGap: 48 }}>
        <Box aria-busy={isStale} opacity={isStale ? 0.6 : 1}>
          <Loaded query={counts}>{(data) => <Funnel counts={data} isOff={isOff} />}</Loaded>
        </Box>
        <Stack gap="sm">
          <SimpleGrid spacing="xs" style={{ gridTemplateColumns: "3fr 5fr 4.5fr" }}>
            {THRESHOLDS.map((name) => {
              const option = options.data?.find((each) => each.name === name);
              return (
                <NumberField
                  key={name}
                  size="xs"
                  label={option?.title ?? name}
                  title={option?.description}
                  placeholder={String(option?.default ?? "")}
                  value={settings[name]}
                  onChange={(value) => change({ [name]: value })}
                />
              );
            })}
          </SimpleGrid>
          <Checkbox
            size="xs"
            label="Cluster all genes, whatever the filter says"
            checked={Boolean(settings.all_genes)}
            onChange={(event) => change({ all_genes: event.currentTarget.checked })}
          />
          <NamesInput
            label="Your own gene list"
            placeholder="Paste ids or symbols to cluster these instead"
            rows={3}
            names={settings.genes}
            onChange={(genes) => change({ genes })}
          />
          {misses.length > 0 && (
            <Text size="xs" c="red" lineClamp={3} role="status">
              {plural(misses.length, "name")} not found: {misses.slice(0, 50).join(", ")}
            </Text>
          )}
        </Stack>
      </Box>
    </Section>
  );
}

function Funnel({ counts, isOff }: { counts: Schemas["FilterCounts"]; isOff: boolean }) {
  const failed = Object.entries(counts.failed)
    .filter(([reason, n]) => n > 0 || USUAL_REASONS.includes(reason))
    .map(([reason, n]) => ({ label: REASONS[reason] ?? reason, n, isKept: false }));
  const rows = [...failed, { label: "Pass the filter", n: counts.n_passed, isKept: true }];
  return (
    <Stack gap="xs">
      <Table aria-label="Genes by filter" verticalSpacing={5} layout="fixed">
        <Table.Tbody>
          {rows.map(({ label, n, isKept }, index) => {
            const before = rows.slice(0, index).reduce((sum, row) => sum + row.n, 0);
            return (
              <Table.Tr key={label} fw={isKept ? 600 : undefined}>
                <Table.Th w={180} fw="inherit" scope="row" ps={0}>
                  {label}
                </Table.Th>
                <Table.Td w={80} ta="right">
                  {formatNumber(n)}
                </Table.Td>
                <Table.Td w={60} ta="right" c="dimmed">
                  {formatPercent(n / counts.n_genes)}
                </Table.Td>
                <Table.Td>
                  <Box
                    h={12}
                    ms={`${(100 * before) / counts.n_genes}%`}
                    w={`${(100 * n) / counts.n_genes}%`}
                    bg={isKept ? "ink.7" : "gray.4"}
                  />
                </Table.Td>
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </Table>
      {isOff && <Text>As you asked, low and flat genes are placed in clusters too.</Text>}
      {counts.notes.map((note) => (
        <Text key={note} c="dimmed">
          {note}
        </Text>
      ))}
    </Stack>
  );
}
