import { Checkbox, Code, List, Stack, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";

import { api } from "@/api/client";
import { Choice } from "@/components/Choice";
import { Section } from "@/components/Section";
import { Loaded } from "@/components/States";
import { useGeneSets } from "@/features/enrichment/choice";
import { FIT, MORE_REFITS, useStability } from "@/features/stability/queries";
import { useFit } from "@/results/fit";
import { useOption } from "@/shell/address";

import { CopyText } from "./CopyText";
import { Downloads, type Included } from "./Downloads";

const LANGUAGES = { command: "Command", python: "Python", curl: "curl" };

export function Export() {
  const { analysis, params } = useFit();
  const sets = useGeneSets();
  const [enrichment, setEnrichment] = useOption<"yes" | "no">("enrichment", "yes");
  const isAssessed = useStability().data?.study?.status === "done";
  const hasMore = useStability(MORE_REFITS).data?.study?.status === "done";
  const offered = analysis.no_change ? undefined : sets.test;
  const included = {
    ...(enrichment !== "no" && offered),
    ...(hasMore && { resamples: MORE_REFITS }),
  };
  const files = api.useQuery(
    "get",
    `${FIT}/files`,
    { params: { ...params, query: { ...params.query, ...included } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Stack gap="sm">
      <Downloads included={included} files={files}>
        {offered && (
          <Checkbox
            size="xs"
            label={`Include enrichment in ${sets.chosen?.name}`}
            checked={enrichment !== "no"}
            onChange={(event) => setEnrichment(event.currentTarget.checked ? "yes" : "no")}
          />
        )}
      </Downloads>
      {/* Both tell of what has been done so far, so they are asked for afresh when that grows. */}
      <Stack gap="sm" key={`${analysis.status} ${analysis.bic.length} ${isAssessed} ${hasMore}`}>
        <Methods included={included} />
        <Repeat />
      </Stack>
    </Stack>
  );
}

function Methods({ included }: { included: Included }) {
  const { path, query } = useFit().params;
  const methods = api.useQuery("get", `${FIT}/methods`, {
    params: { path, query: { ...query, ...included } },
  });
  const text = methods.data && [methods.data.paragraph, "", ...methods.data.references].join("\n");
  return (
    <Section
      title="Methods"
      description="Written from this analysis's own settings, for your paper."
      actions={<CopyText text={text} label="Copy the methods" />}
    >
      <Loaded query={methods}>
        {({ paragraph, references }) => (
          <Stack gap="xs" maw={900} style={{ overflowWrap: "anywhere" }}>
            <Text>{paragraph}</Text>
            <List size="xs" c="dimmed">
              {references.map((reference) => (
                <List.Item key={reference}>{reference}</List.Item>
              ))}
            </List>
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

function Repeat() {
  const { params } = useFit();
  const [language, setLanguage] = useOption("language", "command", LANGUAGES);
  const recipes = api.useQuery("get", `${FIT}/recipes`, { params });
  return (
    <Section
      title="Repeat this analysis"
      description="Run it in the folder that holds the uploaded files."
      actions={
        <>
          <Choice label="As" options={LANGUAGES} value={language} onChange={setLanguage} />
          <CopyText text={recipes.data?.[language]} label="Copy the code" />
        </>
      }
    >
      <Loaded query={recipes} height={100}>
        {(code) => (
          <Code block tabIndex={0} role="group" aria-label="Code" mah={460}>
            {code[language]}
          </Code>
        )}
      </Loaded>
    </Section>
  );
}
