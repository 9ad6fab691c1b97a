// How a text shows the parts of it that are not known, such as `arn:${data.aws_partition.this.id}:scheduler`.

/** Stands in a text for a part that is not known. Parts with the same formula are equal. */
export function computedPart(formula = ''): string {
  return `\${${formula.replace(/["\\{}:,]/g, '_')}}`;
}

export function hasComputedPart(text: string): boolean {
  return text.includes('${');
}
