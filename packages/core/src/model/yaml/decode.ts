/** UTF-16 shows by its byte order mark or, since YAML starts with ASCII, by a zero in the first two bytes. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

/** Bytes that fit no character become U+FFFD, which the reader refuses in a value and lets pass in a comment. */
export function decode(bytes: Uint8Array): string {
  // A byte order mark stays, for whoever writes the text back.
  return new TextDecoder(encodingOf(bytes), { ignoreBOM: true }).decode(bytes);
}
