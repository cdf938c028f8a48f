import {
  Button,
  Checkbox,
  List,
  MultiSelect,
  NativeSelect,
  SimpleGrid,
  Stack,
  Text,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronRight } from "lucide-react";

import { formatNumber } from "@/components/format";
import { Section } from "@/components/Section";

import { DesignGrid } from "./DesignGrid";
import { type Dataset, type Draft, NO_SAMPLE_SETTINGS } from "./draft";
import { NamesInput } from "./NamesInput";
import { ReferenceSelect } from "./ReferenceSelect";

const KINDS = [
  { value: "counts", label: "Counts" },
  { value: "normalized", label: "Normalized (TPM, FPKM)" },
  { value: "continuous", label: "Continuous (logs, ratios)" },
];

const SWAP_ANSWERS = [
  { value: "exchange", label: "Exchange their labels" },
  { value: "leave-out", label: "Leave them out" },
  { value: "keep", label: "Keep their labels" },
];

export function WhatWasRead({ dataset, draft }: { dataset: Dataset; draft: Draft }) {
  const { settings, change } = draft;
  const [opened, { toggle }] = useDisclosure(Boolean(settings.control_genes));
  const named = (role: string) => dataset.columns.filter((c) => c.role === role).map((c) => c.name);
  const facts = {
    "Sample sheet": dataset.files.samples ?? "none",
    "Gene ids": `${named("id")[0]} (${dataset.first_genes.join(", ")}, …)`,
    Symbols: named("symbol")[0],
    Annotation: named("annotation").join(", "),
    "Missing cells": formatNumber(dataset.n_missing),
  };
  const isCounts = dataset.value_kind === "counts";
  const isAsked = dataset.questions.some(({ topic }) => topic === "normalization");
  return (
    <Section title="What was read">
      <Stack gap="sm">
        <dl
          style={{
            display: "grid",
            gridTemplateColumns: "110px minmax(0, 1fr)",
            rowGap: 2,
            margin: 0,
          }}
        >
          {Object.entries(facts).flatMap(([term, text]) =>
            text
              ? [
                  <Text key={term} component="dt" c="dimmed">
                    {term}
                  </Text>,
                  <Text key={`${term} is`} component="dd">
                    {text}
                  </Text>,
                ]
              : [],
          )}
        </dl>
        <DesignGrid dataset={dataset} />
        <List size="sm" spacing={4} aria-label="Notes" ps="md">
          {dataset.notes
            .filter((note) => !dataset.warnings.includes(note))
            .map((note) => (
              <List.Item key={note}>{note}</List.Item>
            ))}
        </List>
        <SimpleGrid cols={2} spacing="xs">
          <NativeSelect
            size="xs"
            label="Kind of values"
            data={KINDS}
            value={dataset.value_kind}
            onChange={({ currentTarget: { value } }) =>
              change({ values: value as Dataset["value_kind"], model: undefined })
            }
          />
          {isCounts && (
            <NativeSelect
              size="xs"
              label="Sequencing depth"
              data={[
                ...(isAsked ? [{ value: "", label: "Not decided" }] : []),
                { value: "true", label: "Correct for it" },
                { value: "false", label: "Leave as it is" },
              ]}
              value={isAsked ? "" : String(settings.normalize ?? true)}
              onChange={({ currentTarget: { value } }) => change({ normalize: value === "true" })}
            />
          )}
          <ReferenceSelect dataset={dataset} draft={draft} />
          {settings.swaps && (
            <NativeSelect
              size="xs"
              label="Samples that look swapped"
              data={SWAP_ANSWERS}
              value={settings.swaps}
              onChange={({ currentTarget: { value } }) =>
                change({ swaps: value as typeof settings.swaps })
              }
            />
          )}
        </SimpleGrid>
        {dataset.has_lengths && (
          <Checkbox
            size="xs"
            label="Correct for transcript length (not for 3′ libraries)"
            checked={settings.length_correction !== false}
            onChange={(event) => change({ length_correction: event.currentTarget.checked })}
          />
        )}
        {dataset.n_repeated_ids > 0 && (
          <Checkbox
            size="xs"
            label="Sum the rows that share an id"
            checked={Boolean(settings.sum_duplicates)}
            onChange={(event) => change({ sum_duplicates: event.currentTarget.checked })}
          />
        )}
        <Button
          variant="subtle"
          color="gray.7"
          size="compact-xs"
          w="fit-content"
          leftSection={opened ? <ChevronDown /> : <ChevronRight />}
          aria-expanded={opened}
          onClick={toggle}
        >
          Columns and control genes
        </Button>
        {opened && <Roles dataset={dataset} draft={draft} />}
        {opened && isCounts && (
          <NamesInput
            label="Control genes"
            description="Measure sequencing depth with these alone, such as spike-ins."
            rows={2}
            names={settings.control_genes}
            onChange={(names) =>
              change({ control_genes: names, ...(names && { normalize: true }) })
            }
          />
        )}
      </Stack>
    </Section>
  );
}

function Roles({ dataset, draft: { settings, change } }: { dataset: Dataset; draft: Draft }) {
  const annotation = dataset.columns.slice(1).map((column) => column.name);
  const toAnnotation = settings.annotation_columns ?? [];
  const toSamples = settings.sample_columns ?? [];

  function assign(next: string[]) {
    const added = next.filter((name) => !annotation.includes(name));
    const removed = annotation.filter((name) => !next.includes(name));
    const kept = (name: string) => !added.includes(name);
    change({
      annotation_columns: [
        ...toAnnotation.filter((name) => !removed.includes(name)),
        ...added.filter((name) => !toSamples.includes(name)),
      ],
      sample_columns: [
        ...toSamples.filter(kept),
        ...removed.filter((name) => !toAnnotation.includes(name)),
      ],
      design: settings.design?.filter((sample) => kept(sample.name)),
      leave_out: settings.leave_out?.filter(kept),
    });
  }

  return (
    <>
      <MultiSelect
        size="xs"
        label="Columns that are not samples"
        description="They travel with the genes into the downloads."
        searchable
        data={[...new Set([...annotation, ...dataset.samples.map((sample) => sample.name)])]}
        value={annotation}
        onChange={assign}
      />
      <Checkbox
        size="xs"
        label="Samples are in rows"
        checked={Boolean(settings.transpose)}
        onChange={({ currentTarget: { checked } }) =>
          change({
            ...NO_SAMPLE_SETTINGS,
            annotation_columns: undefined,
            sample_columns: undefined,
            transpose: checked,
          })
        }
      />
    </>
  );
}
