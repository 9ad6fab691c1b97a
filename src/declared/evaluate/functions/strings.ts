const SEGMENTER = new Intl.Segmenter('en');

/** Terraform counts and cuts text by what a reader takes for one character. */
export function graphemes(text: string): string[] {
  return /^[ -~\n]*$/.test(text)
    ? text.split('')
    : Array.from(SEGMENTER.segment(text), ({ segment }) => segment);
}
