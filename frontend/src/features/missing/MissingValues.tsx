import { Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";

import { api, apiUrl, client } from "@/api/client";
import { Choice } from "@/components/Choice";
import { Figure } from "@/components/Figure";
import { formatNumber, formatPercent, plural } from "@/components/format";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import type { Settings } from "@/features/run/RunPanel";

import { CompletedMatrix } from "./CompletedMatrix";
import { StudyControl } from "./StudyControl";
import { useStudy } from "./useStudy";

export interface Props {
  datasetId: string;
  settings: Settings;
}

const ORDERS = { missing: "Gaps", expression: "Expression" };

export function MissingValues({ datasetId, settings }: Props) {
  const [order, setOrder] = useState<keyof typeof ORDERS>("missing");
  const query = api.useQuery(
    "post",
    "/api/v1/datasets/{dataset_id}/missing",
    { params: { path: { dataset_id: datasetId } }, body: settings },
    { placeholderData: keepPreviousData },
  );
  const gaps = query.data;
  const plan = settings.impute
    ? `Your settings fill them before clustering (${settings.impute}).`
    : "Clustering uses the observed cells and needs nothing filled in.";
  return (
    <Section
      title="Missing values"
      description={
        gaps &&
        [
          `Missing: ${plural(gaps.n_missing, "cell")} (${share(gaps.share_missing)}) in ${plural(gaps.n_incomplete_genes, "gene")}.`,
          plan,
          ...gaps.empty,
        ].join(" ")
      }
    >
      <Loaded query={query} height={460}>
        {({ methods, are_counts }) => (
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
            <Stack gap={4} miw={0}>
              <Group justify="space-between">
                <Title order={3}>Where the gaps are</Title>
                <Choice label="Order genes by" options={ORDERS} value={order} onChange={setOrder} />
              </Group>
              <Figure
                url={apiUrl(`datasets/${datasetId}/missing/figures/map`, { order })}
                body={settings}
                label="Map of missing cells"
              />
              <Text size="xs" c="dimmed">
                If gaps gather among the lowest genes, they may be values too small to detect. Every
                method but zero would then fill them too high.
              </Text>
            </Stack>
            <Stack gap="lg" miw={0}>
              <MethodComparison datasetId={datasetId} settings={settings} />
              <CompletedMatrix {...{ datasetId, settings, methods }} areCounts={are_counts} />
            </Stack>
          </SimpleGrid>
        )}
      </Loaded>
    </Section>
  );
}

function share(value: number): string {
  return value < 0.001 ? "under 0.1%" : formatPercent(value, 1);
}

function MethodComparison({ datasetId, settings }: Props) {
  const body = { ...settings, impute: undefined };
  const study = useStudy([datasetId, body], () =>
    client.POST("/api/v1/datasets/{dataset_id}/imputation-comparisons", {
      params: { path: { dataset_id: datasetId } },
      body,
    }),
  );
  return (
    <Stack gap={6}>
      <Title order={3}>Which method suits my data?</Title>
      {study.doneId ? (
        <Errors id={study.doneId} />
      ) : (
        <Text c="dimmed">
          A tenth of the observed cells are hidden, and each of ten methods tries to predict them.
        </Text>
      )}
      <StudyControl study={study} label="Compare the methods" />
    </Stack>
  );
}

function Errors({ id }: { id: string }) {
  const query = api.useQuery("get", "/api/v1/imputation-comparisons/{study_id}", {
    params: { path: { study_id: id } },
  });
  return (
    <Loaded query={query}>
      {({ scores: [best], n_hidden }) => (
        <>
          <Text role="status">
            <b>{best!.method}</b> best predicted the {formatNumber(n_hidden)} hidden cells, so auto
            takes it. Shorter bars are better. The largest values rule the relative error.
          </Text>
          <Figure
            url={apiUrl(`imputation-comparisons/${id}/figures/errors`)}
            label="Error of each imputation method"
          />
        </>
      )}
    </Loaded>
  );
}
