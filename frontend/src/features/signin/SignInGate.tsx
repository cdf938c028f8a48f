import { Button, Center, Code, Group, Paper, PasswordInput, Stack, Text } from "@mantine/core";
import { useHash } from "@mantine/hooks";
import { type FormEvent, type ReactNode, useEffect, useState } from "react";

import { api } from "@/api/client";
import { PageTitle } from "@/components/PageTitle";
import logo from "@/shell/logo.svg";
import { router } from "@/shell/router";

import { refreshSession, useSession } from "./session";

/** The token in the link that the server prints. */
function tokenIn(link: string): string | undefined {
  return /[?&]token=([\w-]+)/.exec(link)?.[1];
}

/** Asks for the token in place of the page, so that a shared link opens once it is given. */
export function SignInGate({ children }: { children: ReactNode }) {
  const session = useSession();
  const [typed, setTyped] = useState("");
  const signIn = api.useMutation("post", "/api/v1/session", {
    onSuccess: () => {
      setTyped("");
      return refreshSession();
    },
  });
  const { mutate } = signIn;
  const linked = tokenIn(useHash({ getInitialValueInEffect: false })[0]);

  useEffect(() => {
    if (!linked) return;
    void router.navigate("/", { replace: true }); // out of the address bar and the history
    mutate({ body: { token: linked } });
  }, [linked, mutate]);

  function submit(event: FormEvent) {
    event.preventDefault();
    mutate({ body: { token: tokenIn(typed) ?? typed } });
  }

  if (session.isPending) return null;
  if (session.data?.is_signed_in !== false) return children;
  if (linked && !typed && (signIn.isIdle || signIn.isPending)) return null;
  return (
    <Center component="main" mih="80vh" p="md">
      <Paper component="form" onSubmit={submit} withBorder p="xl" w={440}>
        <Stack>
          <Group gap="sm">
            <img src={logo} alt="" width={32} height={32} />
            <PageTitle title="Sign in to Tempomix" />
          </Group>
          <Text c="dimmed">
            Ask whoever runs this server for its link or access token. On the server,{" "}
            <Code>tempomix token</Code> prints it.
          </Text>
          <PasswordInput
            label="Access token"
            autoComplete="current-password"
            value={typed}
            onChange={(event) => setTyped(event.currentTarget.value)}
            error={signIn.error && (signIn.error as { message: string }).message}
          />
          <Button type="submit" loading={signIn.isPending}>
            Sign in
          </Button>
        </Stack>
      </Paper>
    </Center>
  );
}
