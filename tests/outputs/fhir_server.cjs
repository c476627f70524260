// An in-memory FHIR R4 server on loopback: Medplum's router, behind Medplum's validator.
// Usage: node fhir_server.cjs PORT

const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const core = require("@medplum/core");
const { readJson } = require("@medplum/definitions");
const { FhirRouter, MemoryRepository, makeSimpleRequest } = require("@medplum/fhir-router");

for (const name of ["profiles-types", "profiles-resources"]) {
  core.indexStructureDefinitionBundle(readJson(`fhir/r4/${name}.json`));
}
// A search parses its parameter's expression for each stored resource, and `identifier` has a
// branch for each of 30 resource types. Only two of them are stored here.
const searchParameters = readJson("fhir/r4/search-parameters.json");
for (const { resource } of searchParameters.entry) {
  const branches = resource.expression?.split(" | ") ?? [];
  const needed = branches.filter((branch) => /^(Observation|DiagnosticReport)\./.test(branch));
  if (needed.length) resource.expression = needed.join(" | ");
}
core.indexSearchParameterBundle(searchParameters);
const router = new FhirRouter();
const repository = new MemoryRepository();

async function handleRequest(request) {
  const body = request.method === "GET" ? undefined : await json(request);
  if (body) core.validateResource(body);
  const path = request.url.replace(/^\/fhir\/?/, "");
  return router.handleRequest(makeSimpleRequest(request.method, path, body), repository);
}

createServer(async (request, response) => {
  const [outcome, resource] = await handleRequest(request).catch((error) => [
    core.normalizeOperationOutcome(error),
  ]);
  response.writeHead(core.getStatus(outcome), { "Content-Type": "application/fhir+json" });
  response.end(JSON.stringify(resource ?? outcome));
}).listen(Number(process.argv[2]), "127.0.0.1");
