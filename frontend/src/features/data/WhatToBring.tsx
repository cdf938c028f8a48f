import { SimpleGrid, Table, Text } from "@mantine/core";

import { Section } from "@/components/Section";

import classes from "./data.module.css";

const MATRIX = [
  ["gene", "wt_0h_1", "wt_0h_2", "wt_2h_1", "…"],
  ["Fos", "112", "98", "2406", "…"],
  ["Per2", "530", "611", "187", "…"],
  ["Actb", "9120", "8874", "9302", "…"],
];
const SHEET = [
  ["sample", "time", "condition", "replicate", "batch"],
  ["S1", "0", "control", "1", "A"],
  ["S2", "30 min", "control", "1", "A"],
  ["S3", "2 h", "treated", "2", "B"],
];

export function WhatToBring() {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <Section title="The matrix" description="Raw counts of all genes, a column for each sample.">
        <Specimen rows={MATRIX} />
        <Text c="dimmed" size="xs" mt="sm">
          CSV, TSV, Excel or GCT, compressed or not, and the output of featureCounts, htseq-count,
          STAR, salmon, kallisto and RSEM. TPM and log values go to a Gaussian model.
        </Text>
      </Section>
      <Section title="The sample sheet" description="Optional, if the names give the times.">
        <Specimen rows={SHEET} />
        <Text c="dimmed" size="xs" mt="sm">
          Only sample and time are needed, in any order. You can also type or paste the times on the
          next page. Nothing leaves this server.
        </Text>
      </Section>
    </SimpleGrid>
  );
}

function Specimen({ rows: [head, ...body] }: { rows: string[][] }) {
  return (
    <Table className={classes.specimen} withTableBorder verticalSpacing={3} data={{ head, body }} />
  );
}
