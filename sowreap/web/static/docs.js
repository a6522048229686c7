// Shows the server's OpenAPI description.

import { byId, element } from "./dom.js";

const typeOf = (schema) =>
  schema.anyOf ? schema.anyOf.map(typeOf).join(" or ")
  : schema.items?.properties ? `array of {${Object.keys(schema.items.properties).join(", ")}}`
  : schema.items ? `array of ${typeOf(schema.items)}`
  : schema.type ?? "any";

const section = (title, rows) => rows.length ? [
  element("h3", {}, title),
  element("ul", {}, ...rows.map(([name, text]) => element("li", {}, element("code", {}, name), `: ${text}`))),
] : [];

const recordOf = (body) => body?.content?.["application/x-ndjson"]?.schema;
const fields = (body) => Object.entries(recordOf(body)?.properties ?? {}).map(([n, s]) => [n, typeOf(s)]);

for (const [path, methods] of Object.entries((await (await fetch("openapi.json")).json()).paths)) {
  for (const [method, route] of Object.entries(methods)) {
    byId("routes").append(
      element("h2", {}, `${method.toUpperCase()} ${path}`),
      element("p", {}, route.description),
      ...section("Query", (route.parameters ?? []).map(({ name, schema }) => [name, typeOf(schema)])),
      ...section("Request record", fields(route.requestBody)),
      element("pre", {}, recordOf(route.requestBody)?.description ?? ""),
      ...section("Result record", fields(route.responses[200])),
      ...section("Statuses", Object.entries(route.responses).map(([code, r]) => [code, r.description])),
    );
  }
}
