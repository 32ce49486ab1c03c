// Holds the exchanges in the JSON file named by the first argument to GitHub's published schemas.
// Prints one line for each problem, then the operations that were checked.

const fs = require("node:fs");
const path = require("node:path");
const Ajv = require("ajv");
const graphql = require("graphql");

const load = (name) => JSON.parse(fs.readFileSync(path.join(process.env.NODE_PATH, name)));
const openapi = load("@octokit/openapi/generated/api.github.com.json");
const schema = graphql.buildClientSchema(load("@octokit/graphql-schema/schema.json"), { assumeValid: true });

// JSON Schema has no `nullable` without a type.
const portable = (value) =>
  JSON.parse(JSON.stringify(value, (key, inner) =>
    inner?.nullable === true && !inner.type
      ? { anyOf: [{ type: "null" }, { ...inner, nullable: undefined }] }
      : ["example", "examples", "discriminator"].includes(key) ? undefined : inner));
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
ajv.addSchema({ components: { schemas: portable(openapi.components.schemas) } }, "github");

const resolve = (object) =>
  object?.$ref ? object.$ref.split("/").slice(1).reduce((at, step) => at[step], openapi) : object;

function misfits(holder, value) {
  const expected = resolve(holder)?.content?.["application/json"]?.schema;
  if (!expected) return [];
  const fits = ajv.compile(JSON.parse(JSON.stringify(portable(expected)).replaceAll('"#/', '"github#/')));
  return fits(value) ? [] : [ajv.errorsText(fits.errors)];
}

function rest({ method, path: asked, query, body, status, reply }) {
  const pattern = (template) => new RegExp(`^${template.replace("{path}", ".+").replace(/\{[^}]+\}/g, "[^/]+")}$`);
  const verb = method.toLowerCase();
  const template = Object.keys(openapi.paths).find((it) => openapi.paths[it][verb] && pattern(it).test(asked));
  if (!template) return [asked, ["no such operation"]];
  const operation = openapi.paths[template][verb];
  const known = (operation.parameters ?? []).map((parameter) => resolve(parameter).name);
  return [operation.operationId, [
    ...Object.keys(query).filter((name) => !known.includes(name)).map((name) => `unknown parameter ${name}`),
    ...(body === null ? [] : misfits(operation.requestBody, body)),
    ...(operation.responses[status] ? [] : [`undocumented status ${status}`]),
    ...(reply === null ? [] : misfits(operation.responses[status], reply)),
  ]];
}

// Runs the query over the reply itself, which finds wrong types, enum values and nulls.
function query({ body, reply }) {
  const document = graphql.parse(body.query);
  const invalid = graphql.validate(schema, document);
  if (invalid.length) return ["graphql", invalid.map(String)];
  const fragment = /\.\.\. on (\w+)/.exec(body.query.split(/node\(|object\(/)[1] ?? "")?.[1];
  const result = graphql.executeSync({
    schema,
    document,
    variableValues: body.variables,
    rootValue: reply.data,
    fieldResolver: (source, _arguments, _context, info) => source[info.path.key],
    typeResolver: (value) => value.__typename ?? fragment ?? "Commit",
  });
  const same = JSON.stringify(result.data) === JSON.stringify(reply.data);
  return ["graphql", result.errors?.map(String) ?? (same ? [] : ["the reply is not what the schema gives"])];
}

const checked = new Set();
for (const exchange of JSON.parse(fs.readFileSync(process.argv[2]))) {
  const [name, problems] = exchange.path === "/graphql" ? query(exchange) : rest(exchange);
  checked.add(name);
  for (const problem of problems) console.log(`problem: ${name}: ${problem}`);
}
console.log([...checked].sort().join("\n"));
