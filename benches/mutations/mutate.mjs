// Makes seeded one-line mutations in a Vitest project and records which tests each one fails.
// Run it from the project's root, with its packages installed and its tests passing:
//   node mutate.mjs COUNT SEED OUT.jsonl [PROJECT...]
import { execFileSync, spawnSync } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { relative, resolve } from 'node:path'

/** @import { Node } from 'typescript' */
/** @import { Mutation, Outcome, Trial, VitestFile } from './types.d.ts' */

const require = createRequire(resolve('package.json'))
/** @type {typeof import('typescript')} */
const ts = require('typescript')
const { createVitest } = await import(require.resolve('vitest/node'))
const [count, seed, out, ...projects] = process.argv.slice(2)

// A file is wide when most of the suite is related to it. Those are slow to try, so few are drawn.
const WIDE_SHARE = 0.4
const WIDE_MUTATIONS = 8
const RUN_LIMIT_MS = 15 * 60_000
/** @type {Record<string, string>} */
const SWAPS = {
  '===': '!==', '!==': '===', '==': '!=', '!=': '==', '<': '>=', '>': '<=', '<=': '>', '>=': '<',
  '&&': '||', '||': '&&', '??': '&&', '+': '-', '-': '+', '*': '/', '+=': '=', '||=': '&&=', '??=': '&&=',
}

let state = Number(seed)
/** @type {<T>(items: T[]) => T} */
function pick(items) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0
  return items[Math.floor((state / 2 ** 32) * items.length)]
}

/** @param {Node} node */
function replacement(node) {
  const { parent } = node
  if (ts.isBinaryExpression(parent) && parent.operatorToken === node) return SWAPS[node.getText()]
  if (ts.isIfStatement(parent) && parent.expression === node) return `!(${node.getText()})`
  if (ts.isExpressionStatement(node)) return ';'
  if (ts.isNumericLiteral(node)) return String(Number(node.text) + 1)
  if (ts.isStringLiteral(node) && !('name' in parent && parent.name === node)) return JSON.stringify(`${node.text}_`)
  if (node.kind === ts.SyntaxKind.TrueKeyword) return 'false'
  if (node.kind === ts.SyntaxKind.FalseKeyword) return 'true'
}

/** @param {string} file */
function mutations(file) {
  const source = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true)
  /** @type {Mutation[]} */
  const found = []
  const skipped = [ts.isTypeNode, ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration, ts.isImportDeclaration, ts.isExportDeclaration]
  /** @param {Node} node */
  const visit = (node) => {
    if (skipped.some((is) => is(node))) return
    const [from, to] = [node.getText(), replacement(node)]
    const line = source.getLineAndCharacterOfPosition(node.getStart()).line + 1
    if (to && !from.includes('\n')) found.push({ file, line, start: node.getStart(), from, to })
    ts.forEachChild(node, visit)
  }
  ts.forEachChild(source, visit)
  return found
}

/** @type {(files: string[]) => Outcome[] | null} */
function run(files) {
  const report = `${out}.run.json`
  rmSync(report, { force: true })
  const flags = ['--coverage.enabled=false', '--maxWorkers=1', '--testTimeout=30000', '--includeTaskLocation', '--reporter=json']
  const chosen = projects.map((name) => `--project=${name}`)
  const vitest = resolve(require.resolve('vitest/package.json'), '../vitest.mjs')
  const args = [vitest, 'run', ...flags, `--outputFile=${report}`, ...chosen, ...files]
  spawnSync(process.execPath, args, { stdio: 'ignore', timeout: RUN_LIMIT_MS })
  if (!existsSync(report)) return null
  return JSON.parse(readFileSync(report, 'utf8')).testResults.flatMap((/** @type {VitestFile} */ result) => {
    const file = relative('.', result.name)
    const tests = result.assertionResults.map((test) => ({
      file, line: test.location?.line, path: [...test.ancestorTitles, test.title], failed: test.status === 'failed',
    }))
    // A file or a hook can fail with no test to blame.
    return result.status === 'failed' && !tests.some((test) => test.failed) ? [{ file, failed: true }] : tests
  })
}

const vitest = await createVitest('test', { watch: false, project: projects, coverage: { enabled: false } })
/** @param {string} [file] */
async function related(file) {
  vitest.config.related = file && [resolve(file)]
  /** @type {{ moduleId: string }[]} */
  const specifications = await vitest.getRelevantTestSpecifications()
  return [...new Set(specifications.map((specification) => relative('.', specification.moduleId)))]
}

const suite = await related()
const tracked = execFileSync('git', ['ls-files', 'src'], { encoding: 'utf8' }).split('\n')
const sources = tracked.filter((file) => /\.tsx?$/.test(file) && !/\.(test|spec|d)\./.test(file) && mutations(file).length)
/** @type {Trial[]} */
const drawn = []
while (drawn.length < Number(count)) {
  const picked = pick(mutations(pick(sources)))
  const files = await related(picked.file)
  const mutation = { ...picked, related: files, isWide: files.length > WIDE_SHARE * suite.length }
  const isOverQuota = mutation.isWide && drawn.filter((other) => other.isWide).length === WIDE_MUTATIONS
  if (isOverQuota || !mutation.related.length) appendFileSync(out, `${JSON.stringify({ ...mutation, isPassedOver: true })}\n`)
  else drawn.push(mutation)
}
await vitest.close()

for (const mutation of drawn.sort((a, b) => Number(a.isWide) - Number(b.isWide))) {
  const { file, start, from, to } = mutation
  const text = readFileSync(file, 'utf8')
  try {
    writeFileSync(file, text.slice(0, start) + to + text.slice(start + from.length))
    const failed = run(mutation.related)?.filter((test) => test.failed) ?? null
    appendFileSync(out, `${JSON.stringify({ ...mutation, failed })}\n`)
  } finally {
    writeFileSync(file, text)
  }
}
appendFileSync(out, `${JSON.stringify({ suite })}\n`)
