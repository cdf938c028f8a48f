import { Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, apiUrl, client, type Query, request } from "@/api/client";
import { PageTitle } from "@/components/PageTitle";
import { Section } from "@/components/Section";
import { ErrorState, Loaded } from "@/components/States";
import { SettingsForm } from "@/features/run/SettingsForm";

export function Simulate() {
  const navigate = useNavigate();
  const [values, setValues] = useState<Record<string, unknown>>({});
  const options = api.useQuery("get", "/api/v1/simulations/options");
  const urlOf = (table: string) => apiUrl(`simulations/files/${table}.tsv`, values as Query);
  const open = useMutation({
    mutationFn: async () => {
      const form = new FormData();
      const attach = async (table: string) =>
        form.append(table, await (await request(urlOf(table))).blob(), `simulated_${table}.tsv`);
      await Promise.all(["counts", "samples"].map(attach));
      return (await client.POST("/api/v1/datasets", { body: form as never })).data!;
    },
    onSuccess: ({ id }) => navigate(`/datasets/${id}`),
  });

  return (
    <Stack maw={1040} mx="auto" mt="lg">
      <PageTitle
        title="Simulate an experiment"
        description="Make data whose true clusters are known, to see what a design like yours can find."
      />
      <Section title="Settings">
        <Loaded query={options}>
          {(fields) => <SettingsForm options={fields} values={values} onChange={setValues} />}
        </Loaded>
      </Section>
      {open.error && <ErrorState error={open.error} />}
      <Group gap="xs">
        <Button loading={open.isPending} onClick={() => open.mutate()}>
          Open as a data set
        </Button>
        {["counts", "samples", "truth"].map((table) => (
          <Button
            key={table}
            component="a"
            href={urlOf(table)}
            variant="default"
            leftSection={<Download />}
          >
            {table}.tsv
          </Button>
        ))}
      </Group>
    </Stack>
  );
}
