import { expect, test } from "vitest";

import type { Query } from "@/api/client";

import { useAddress, useOption } from "./address";
import { atAddress } from "./atAddress";

const changed = (search: string, changes: Query) =>
  atAddress(search, useAddress).to(changes).search;

test("a change replaces its own value and leaves the others as they are written", () => {
  expect(changed("cluster=2&clusters=6&genes=a%0Ab", { cluster: 3 })).toBe(
    "clusters=6&genes=a%0Ab&cluster=3",
  );
});

test.each([undefined, null, ""])("%j removes a value", (nothing) => {
  expect(changed("gene=4&scale=counts", { gene: nothing })).toBe("scale=counts");
});

test("zero is a value, as it is the first row", () => {
  expect(changed("", { gene: 0 })).toBe("gene=0");
});

test("text with the address's own signs comes back as it was typed", () => {
  const search = "a&b=c #1?+%";
  expect(atAddress(changed("", { search }), useAddress).params.get("search")).toBe(search);
});

test("a name that every object inherits is not taken for a change", () => {
  expect(changed("constructor=1", {})).toBe("constructor=1");
});

test.each([
  ["", "shape"],
  ["scale=counts", "counts"],
  ["scale=volume", "shape"],
  ["scale=toString", "shape"],
])("the option in %j is %s", (search, expected) => {
  const useScale = () => useOption("scale", "shape", { shape: "Shape", counts: "Counts" });
  expect(atAddress(search, useScale)[0]).toBe(expected);
});
