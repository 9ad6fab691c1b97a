// Placeholders for the unknown parts of a string, as in `arn:${data.aws_partition.this.id}:scheduler`.

/** The placeholder for an unknown part. The same formula gives the same placeholder, so that such strings can be compared. */
export function computedPart(formula = ''): string {
  return `\${${formula.replace(/["\\{}:,]/g, '_')}}`;
}

export function hasComputedPart(text: string): boolean {
  return text.includes('${');
}
