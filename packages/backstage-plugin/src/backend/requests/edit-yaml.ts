// Changes single values by replacing their characters, as a serialiser would reflow the rest of the file.
import { isDeepStrictEqual } from 'node:util';
import type { FieldPath } from '@aks-berth/core/model/internal';
import { isMap, isNode, isScalar, Lexer, parseAllDocuments, Scalar, stringify, type Document } from 'yaml';

export interface Edit {
  path: FieldPath;
  value: string | number;
}

/** The new text, or why anything else would change too, in words that follow the file's name. */
type Edited = { text: string } | { obstacle: string };

const SHARED = { obstacle: 'shares these values with other fields through YAML anchors' };

/** Edits the document that holds `line`. */
export function editYaml(original: string, line: number, edits: Edit[]): Edited {
  // Reading put this in place of such bytes, and writing would not bring them back.
  if (original.includes('\ufffd')) return { obstacle: 'has bytes that are not UTF-8, which an edit would lose' };
  const offset = original.split('\n', line).join('\n').length;
  const documents = documentsOf(original);
  const index = documents.findLastIndex(({ range }) => range[0] < offset);
  const expected = valueOf(documents[index]);
  let text = original;
  for (const edit of edits) {
    const document = documentsOf(text)[index];
    const spliced = expected && document && splice(text, document, edit);
    if (!spliced) return SHARED;
    text = spliced;
    setIn(expected, edit);
  }
  if (!isDeepStrictEqual(valueOf(documentsOf(text)[index]), expected)) return SHARED;
  if (!isDeepStrictEqual(commentsOf(text), commentsOf(original)))
    return { obstacle: 'has a comment inside one of these values, which an edit would lose' };
  return { text };
}

function splice(text: string, document: Document.Parsed, { path, value }: Edit): string | undefined {
  const parent = document.getIn(path.slice(0, -1), true);
  if (!isMap(parent)) return undefined;
  const key = String(path.at(-1));
  const old = parent.get(key, true);
  if (isNode(old) && old.range) {
    const [start, end] = old.range;
    const lineEnd = /\s*$/.exec(text.slice(start, end))?.[0] ?? '';
    return (
      text.slice(0, start) + spell(value, isScalar(old) ? old.type : undefined, parent.flow) + lineEnd + text.slice(end)
    );
  }

  // A new key goes first, above the comment of the key that was first.
  const first = parent.items[0]?.key;
  if (!isNode(first) || !first.range) return undefined;
  const entry = `${key}: ${spell(value, undefined, parent.flow)}`;
  const [start] = first.range;
  if (parent.flow) return `${text.slice(0, start)}${entry}, ${text.slice(start)}`;
  const lineStart = text.lastIndexOf('\n', start) + 1;
  const comments = /(?:^[ \t]*#.*\r?\n)*$(?![^])/m.exec(text.slice(0, lineStart))?.[0] ?? '';
  const at = lineStart - comments.length;
  return `${text.slice(0, at)}${' '.repeat(start - lineStart)}${entry}${text.includes('\r\n') ? '\r\n' : '\n'}${text.slice(at)}`;
}

/** On one line, in the quotes that the old value had. */
function spell(value: string | number, style: Scalar.Type | undefined, inFlow = false): string {
  if (typeof value === 'number') return String(value);
  const isAwkward = /[^ -~]/.test(value) || (inFlow && /[,[\]{}]/.test(value));
  if (style === Scalar.QUOTE_DOUBLE || isAwkward) return JSON.stringify(value);
  const defaultStringType = style === Scalar.QUOTE_SINGLE ? style : Scalar.PLAIN;
  return stringify(value, { defaultStringType, lineWidth: 0, blockQuote: false }).trimEnd();
}

function documentsOf(text: string): Document.Parsed[] {
  return parseAllDocuments(text, { merge: true });
}

/** Through JSON, so that an alias is a copy and not the same object. The core has put a bound on the aliases. */
function valueOf(document: Document.Parsed | undefined): object | undefined {
  if (!document || document.errors.length > 0) return undefined;
  return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: -1 }))) as object;
}

function commentsOf(text: string): string[] {
  return [...new Lexer().lex(text)].filter((token) => token.startsWith('#'));
}

function setIn(root: object, { path, value }: Edit): void {
  let parent = root as Record<string | number, unknown>;
  for (const key of path.slice(0, -1)) parent = parent[key] as typeof parent;
  parent[path.at(-1) ?? ''] = value;
}
