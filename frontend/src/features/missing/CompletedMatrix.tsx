import { Button, Checkbox, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { Download } from "lucide-react";
import { useState } from "react";

import { api, apiUrl, client, type Schemas } from "@/api/client";
import { Choice } from "@/components/Choice";
import { Loaded } from "@/components/States";

import type { Props } from "./MissingValues";
import { StudyControl } from "./StudyControl";
import { useStudy } from "./useStudy";

type Method = NonNullable<Schemas["ImputationReport"]["method"]>;

const FORMATS = { tsv: "TSV", csv: "CSV", xlsx: "Excel" };

export function CompletedMatrix(props: Props & { methods: object; areCounts: boolean }) {
  const [method, setMethod] = useState<Method>("auto");
  const body = { ...props.settings, impute: method };
  const study = useStudy([props.datasetId, body], () =>
    client.POST("/api/v1/datasets/{dataset_id}/imputations", {
      params: { path: { dataset_id: props.datasetId } },
      body,
    }),
  );
  const methods = { auto: "the method that best predicts hidden cells", ...props.methods };
  return (
    <Stack gap={6}>
      <Title order={3}>A complete matrix for another tool</Title>
      <NativeSelect
        label="Fill with"
        size="xs"
        maw={420}
        data={Object.entries(methods).map(([value, text]) => ({
          value,
          label: `${value}: ${text}`,
        }))}
        value={method}
        onChange={(event) => setMethod(event.currentTarget.value as Method)}
      />
      <StudyControl study={study} label="Fill the gaps" />
      {study.doneId && <Downloads id={study.doneId} areCounts={props.areCounts} />}
    </Stack>
  );
}

function Downloads({ id, areCounts }: { id: string; areCounts: boolean }) {
  const [format, setFormat] = useState<keyof typeof FORMATS>("tsv");
  const [rounded, setRounded] = useState(false);
  const query = api.useQuery("get", "/api/v1/imputations/{study_id}", {
    params: { path: { study_id: id } },
  });
  const parts = { matrix: "Completed matrix", mask: "Mask of filled cells" };
  return (
    <Loaded query={query} height={60}>
      {({ notes }) => (
        <>
          <Text role="status" style={{ whiteSpace: "pre-line" }}>
            {notes.join("\n")}
          </Text>
          {areCounts && (
            <Checkbox
              size="xs"
              label="Round the filled cells, for a tool that takes only whole counts"
              checked={rounded}
              onChange={(event) => setRounded(event.currentTarget.checked)}
            />
          )}
          <Group gap="xs">
            {Object.entries(parts).map(([part, label]) => (
              <Button
                key={part}
                component="a"
                href={apiUrl(`imputations/${id}/${part}`, { format, rounded })}
                download
                variant="default"
                size="xs"
                leftSection={<Download />}
              >
                {label}
              </Button>
            ))}
            <Choice label="Format" options={FORMATS} value={format} onChange={setFormat} />
          </Group>
        </>
      )}
    </Loaded>
  );
}
