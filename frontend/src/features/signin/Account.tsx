import { Button, Text } from "@mantine/core";
import { LogOut } from "lucide-react";

import { api } from "@/api/client";

import { useSession } from "./session";

export function Account() {
  const session = useSession().data;
  // Reloading leaves nothing of the lab's data in the page's memory.
  const signOut = api.useMutation("delete", "/api/v1/session", {
    onSuccess: () => location.reload(),
  });
  if (!session?.is_protected) return null;
  if (session.user) return <Text c="dimmed">Signed in as {session.user}</Text>;
  return (
    <Button variant="default" size="xs" leftSection={<LogOut />} onClick={() => signOut.mutate({})}>
      Sign out
    </Button>
  );
}
