import { Badge, Box, Button, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { CircleCheck } from "lucide-react";

import { apiUrl, type Schemas } from "@/api/client";
import { Figure } from "@/components/Figure";
import { plural } from "@/components/format";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import type { Settings } from "@/features/run/RunPanel";

import { type Dataset, type Draft, withSampleUsed } from "./draft";

export const CHECKS_ID = "sample-checks";
export const VERDICT_LABELS = {
  failed: "failed",
  odd: "odd",
  swapped: "swapped?",
  shallow: "few reads",
};

interface Props {
  dataset: Dataset;
  draft: Draft;
  reading: Settings;
  query: { data: Schemas["SampleChecks"] | undefined; error: unknown; refetch: () => unknown };
}

export function SampleChecks({ dataset, draft, reading, query }: Props) {
  const figures = {
    depth: dataset.value_kind === "counts" ? "Library sizes" : "Spread of the values",
    pca: "Principal components",
    correlation: "Correlation between samples",
  };
  return (
    <div id={CHECKS_ID}>
      <Section
        title="Sample quality"
        description={
          "Replicates should lie together, and time points in sequence." +
          (query.data ? ` From the ${plural(query.data.n_genes, "gene")} that vary most.` : "")
        }
      >
        <Loaded query={query} height={440}>
          {({ summary, verdicts }) => (
            <Stack>
              {verdicts.length === 0 && (
                <Group gap={6} wrap="nowrap">
                  <CircleCheck color="var(--mantine-color-green-light-color)" />
                  <Text fw={500}>{summary}</Text>
                </Group>
              )}
              {verdicts.length > 0 && (
                <Stack gap={6} mah={280} style={{ overflow: "auto" }}>
                  {verdicts.map(({ sample, kind, text }) => (
                    <Group key={sample} gap="sm" wrap="nowrap" maw={1200}>
                      <Badge color="yellow" w={84} flex="none">
                        {VERDICT_LABELS[kind]}
                      </Badge>
                      <Text flex={1} miw={0}>
                        <b>{sample}</b>. {text}
                      </Text>
                      <Button
                        variant="default"
                        size="xs"
                        flex="none"
                        aria-label={`Leave out ${sample}`}
                        onClick={() => draft.change(withSampleUsed(draft.settings, sample, false))}
                      >
                        Leave out
                      </Button>
                    </Group>
                  ))}
                </Stack>
              )}
              <SimpleGrid cols={{ base: 1, md: 3 }} spacing="lg">
                {Object.entries(figures).map(([name, label]) => (
                  <Box key={name} miw={0}>
                    <Title order={3}>{label}</Title>
                    <Figure
                      url={apiUrl(`datasets/${dataset.id}/figures/${name}`)}
                      body={reading}
                      label={label}
                      height={380}
                    />
                  </Box>
                ))}
              </SimpleGrid>
            </Stack>
          )}
        </Loaded>
      </Section>
    </div>
  );
}
