import { Box, Container, Group, Text } from "@mantine/core";
import { useEffect } from "react";
import { NavLink, Outlet, useLocation } from "react-router";

import logo from "./logo.svg";

export function Shell() {
  const { pathname } = useLocation();
  useEffect(() => void scrollTo(0, 0), [pathname]);
  return (
    <>
      <Box component="header" bg="white" style={{ boxShadow: "0 1px var(--mantine-color-gray-3)" }}>
        <Container size={1840} px="lg">
          <Group h={44} gap="xl">
            <Group gap={8}>
              <img src={logo} alt="" width={24} height={24} />
              <Text size="md" fw={700} c="ink.9">
                Tempomix
              </Text>
            </Group>
            <Group component="nav" aria-label="Main" gap={4} flex={1}>
              <NavLink to="/" end className="masthead-link">
                New analysis
              </NavLink>
              <NavLink to="/library" className="masthead-link">
                Library
              </NavLink>
              <a href="docs" className="masthead-link" style={{ marginLeft: "auto" }}>
                REST API
              </a>
            </Group>
          </Group>
        </Container>
      </Box>
      <Container component="main" size={1840} px="lg" pt="md" pb="xl">
        <Outlet />
      </Container>
    </>
  );
}
