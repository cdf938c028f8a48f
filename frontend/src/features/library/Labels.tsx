import { SimpleGrid, TextInput } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useState } from "react";

import { useSession } from "@/features/signin/session";

export interface Labels {
  title: string;
  owner: string;
}

/** The labels of a new analysis. This browser remembers its owner. */
export function useNewLabels(): [Labels, (labels: Labels) => void] {
  const [title, setTitle] = useState("");
  const [owner, setOwner] = useLocalStorage({ key: "tempomix-owner", defaultValue: "" });
  return [
    { title, owner },
    (labels) => {
      setTitle(labels.title);
      setOwner(labels.owner);
    },
  ];
}

export function LabelInputs(props: { labels: Labels; onChange: (labels: Labels) => void }) {
  const { labels, onChange } = props;
  const user = useSession().data?.user;
  return (
    <SimpleGrid cols={2} maw={720}>
      <TextInput
        label="Title"
        placeholder="By default, the file's name"
        maxLength={200}
        data-autofocus
        value={labels.title}
        onChange={(event) => onChange({ ...labels, title: event.currentTarget.value })}
      />
      {!user && (
        <TextInput
          label="Owner"
          placeholder="Your name, for the library"
          maxLength={200}
          value={labels.owner}
          onChange={(event) => onChange({ ...labels, owner: event.currentTarget.value })}
        />
      )}
    </SimpleGrid>
  );
}
