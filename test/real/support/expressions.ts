import fc from 'fast-check';
import { cached } from '../../../src/model/collections.js';

/** What the expressions refer to. The `hidden` variables are set only for Terraform. */
export const DECLARATIONS = `
variable "names" {
  type    = list(string)
  default = ["b", "a", 3]
}
variable "none" {
  type    = map(string)
  default = {}
}
variable "sizes" {
  type    = map(number)
  default = { a = "1", z = 26 }
}
variable "tags" {
  type    = set(string)
  default = ["b", "a", "b"]
}
variable "mixed" {
  type    = map(any)
  default = { a = { n = 1 }, b = { n = "x" } }
}
variable "plans" {
  type    = map(object({ n = optional(number, 7), a = optional(string), on = optional(object({ a = optional(bool, true) }), {}) }))
  default = { a = { n = "2", extra = 1 }, b = { a = 5, on = null } }
}
variable "rows" {
  type    = set(object({ a = string, n = number }))
  default = [{ a = "z", n = 1 }, { a = "a", n = 10 }, { a = "a", n = 9 }]
}
variable "pair" {
  type    = tuple([string, number])
  default = [1, "2"]
}
variable "hidden_text" { type = string }
variable "hidden_number" { type = number }
variable "hidden_flag" { type = bool }
variable "hidden_list" { type = list(string) }
variable "hidden_map" { type = map(string) }
`;

export const HIDDEN = {
  TF_VAR_hidden_text: 'a',
  TF_VAR_hidden_number: '2',
  TF_VAR_hidden_flag: 'true',
  TF_VAR_hidden_list: '[]',
  TF_VAR_hidden_map: '{ a = "x" }',
};

const forms = (text: string): string[] => text.trim().split(/\s*¦\s*|\n\s*/);

// By sort: Text, Number, Boolean, List, Map, Instant, list of Rows, Pattern. A hole is @ and a sort, or @X for any.
const LEAVES = {
  T: forms(String.raw`"" ¦ "a" ¦ "b" ¦ "a" ¦ "n" ¦ "3" ¦ "-2" ¦ "07" ¦ "true" ¦ "0 7 * * MON-FRI" ¦ "a,b,,c" ¦ " a b\n" ¦ "Europe/Paris"
    "a/b/../c/" ¦ "é😀ß" ¦ "e\u0301" ¦ "<a&\"b\">" ¦ "x_y z-w" ¦ "$#{a} %%{b}" ¦ "," ¦ var.hidden_text ¦ var.pair[0]`),
  N: forms(
    '0 ¦ 1 ¦ 2 ¦ 3 ¦ 1 ¦ 2 ¦ -1 ¦ -7 ¦ 10 ¦ 24 ¦ 0.5 ¦ 0.7 ¦ 2.25 ¦ 1e3 ¦ 25E-2 ¦ var.hidden_number ¦ var.pair.1 ¦ var.sizes.a',
  ),
  B: forms('true ¦ false ¦ true ¦ false ¦ var.plans.b.on.a ¦ var.hidden_flag'),
  L: forms(
    '[] ¦ ["a"] ¦ ["b", "a", "b", ""] ¦ [3, 10, 2] ¦ [1, "a", true] ¦ ["a", null] ¦ var.names ¦ var.tags ¦ var.pair ¦ var.hidden_list',
  ),
  M: forms(
    '{} ¦ { a = 1 } ¦ { b = "x", a = "y" } ¦ { a = null, n = 2 } ¦ var.none ¦ var.sizes ¦ var.mixed ¦ var.plans ¦ var.hidden_map',
  ),
  I: forms(
    '"2027-01-04T00:00:00Z" ¦ "2028-02-28T23:05:09-08:00" ¦ "2026-12-31T12:30:00+05:30" ¦ "2027-02-30T00:00:00Z"',
  ),
  R: forms(
    'var.rows ¦ [{ a = "x", n = 1 }, { a = "y", n = "2" }] ¦ values(var.plans) ¦ [{ a = [1, 2], n = 0 }]',
  ),
  P: forms(
    String.raw`"[a-z]+" ¦ "(\\d+) (\\d+)" ¦ "(?P<n>a)(?P<a>,)?" ¦ "a*" ¦ "^.|b$" ¦ "(?i)E(u)?" ¦ "[[:space:]]"`,
  ),
};

const ANY_SORT =
  '(@B ? @_ : @_) ¦ @B ? @_ : @B ? @_ : @_ ¦ try(@_, @_) ¦ coalesce(@_, @_) ¦ "#{@_}" ¦ (@B ? @_ : null)';

const FORMS = {
  T: forms(String.raw`"a#{@T} #{@N}" ¦ " #{~ @T ~} b" ¦ "a %{ if @B ~} y %{~ else } #{@N} %{ endif }" ¦ "%{ for k, v in @L }#{k}=#{v} %{ endfor }"
    (<<-E↵    a #{@T}↵↵      %{ if @B ~}↵    b↵    %{~ endif }↵  E↵) ¦ (<<E↵ %{ for v in @L ~}↵  #{v}↵%{ endfor ~}↵E↵)
    lower(@T) ¦ upper(@T) ¦ title(@T) ¦ chomp(@T) ¦ trimspace(@T) ¦ trim(@T, @T) ¦ trimprefix(@T, @T) ¦ trimsuffix(@T, @T) ¦ strrev(@T)
    substr(@T, @N, @N) ¦ indent(2, @T) ¦ join(@T, @L) ¦ replace(@T, @T, @T) ¦ replace(@T, "/#{@P}/", "<$1$n$$>") ¦ regex(@P, @T)
    format("%s-%d", @T, @N) ¦ format("%02d %-4s|%5.1s %q", @N, @T, @T, @T) ¦ format("%v %#v %%", @X, @X) ¦ format("%.1f %+d %[1]x", @N, @N)
    format("%t %03s", @B, @T) ¦ format(@T, @L...) ¦ basename(@T) ¦ dirname(@T) ¦ tostring(@X) ¦ jsonencode(@X) ¦ urlencode(@T) ¦ base64encode(@T)
    base64decode(base64encode(@T)) ¦ md5(@T) ¦ sha1(@T) ¦ sha256(@T) ¦ sha512(@T) ¦ base64sha256(@T) ¦ base64sha512(@T) ¦ element(@L, @N) ¦ (@L)[@N]
    one(@L) ¦ lookup(@M, @T, @T) ¦ lookup(@M, "a") ¦ lookup(@M, "a", null) ¦ (@M)[@T] ¦ (@M).a ¦ yamldecode(@T) ¦ jsondecode(@T) ¦ @I
    formatdate("YYYY-MM-DD'T'hh:mm:ssZ", @I) ¦ formatdate("EEE EEEE D MMM MMMM YY M h H HH AA aa m s 'o''k' ZZZ ZZZZ ZZZZZ", @I)
    file("#{path.module}/note.txt") ¦ join(",", fileset("data", "**"), fileset(path.module, "data/**/*.{yaml,yml}"), fileset("./data/", "?.*"))`),
  N: forms(`@N + @N ¦ @N - @N ¦ @N * @N ¦ @N / @N ¦ @N % @N ¦ (@N + @N) * @N ¦ -(@N) ¦ abs(@N) ¦ ceil(@N) ¦ floor(@N) ¦ ceil(@N * 0.7) ¦ floor(@N / 3)
    max(@N, @N) ¦ min(@L...) ¦ pow(@N, @N) ¦ signum(@N) ¦ floor(log(@N, 3)) ¦ parseint(@T, 16) ¦ sum([@N, @N]) ¦ sum(@L) ¦ tonumber(@T)
    length(@T) ¦ length(@L) ¦ length(@M) ¦ index(@L, @T) ¦ timecmp(@I, @I)`),
  B: forms(`@B && @B ¦ @B || @B ¦ !(@B) ¦ @N < @N ¦ @N >= @N ¦ @N == @N ¦ @T != @T ¦ (@X) == (@X) ¦ (@L) == (@L) ¦ (@M) == (@M) ¦ (@L) == [] ¦ (@M) != {}
    (@X) == null ¦ (@L) == tolist(@L) ¦ can(@X) ¦ contains(@L, @T) ¦ alltrue([@B, @B]) ¦ anytrue([@B, @B]) ¦ startswith(@T, @T) ¦ endswith(@T, @T)
    strcontains(@T, @T) ¦ tobool(@T) ¦ fileexists("note.txt")`),
  L: forms(`[@X, @X] ¦ [@T, @T] ¦ tolist(@L) ¦ toset(@L) ¦ concat(@L, @L) ¦ compact(@L) ¦ distinct(@L) ¦ flatten([@L, [@X]]) ¦ reverse(@L) ¦ sort(@L) ¦ keys(@M)
    values(@M) ¦ slice(@L, @N, @N) ¦ slice(@L, 0, 1) ¦ chunklist(@L, @N) ¦ coalescelist(@L, @L) ¦ split(@T, @T) ¦ range(@N) ¦ range(@N, @N, @N) ¦ setunion(@L, @L)
    setintersection(@L, @L) ¦ setsubtract(@L, @L) ¦ setproduct(@L, @L) ¦ matchkeys(@L, @L, @L) ¦ formatlist("%s=%v", @T, @L) ¦ regexall(@P, @T)
    [for v in @L : v if @B] ¦ [for k, v in @M : "#{k}#{v}"] ¦ [for k, v in @L : [k, v]] ¦ (@R)[*].n ¦ (@R).*.a[0] ¦ (@R)[*].a[0] ¦ (@X)[*] ¦ @R`),
  M: forms(String.raw`{ a = @X, n = @X } ¦ { (@T) = @N, "a" : @T } ¦ tomap(@M) ¦ merge(@M, @M) ¦ merge(@M, null) ¦ merge([@M, @M]...) ¦ zipmap(@L, @L)
    transpose({ a = @L, b = @L }) ¦ { for v in @L : v => @N } ¦ { for k, v in @M : k => v if v != null } ¦ { for v in @R : v.a => v.n... }
    jsondecode(jsonencode(@M)) ¦ yamldecode(jsonencode(@M)) ¦ [for v in [1] : {↵ a = v↵ (@T) = 2↵}][0]
    yamldecode("a: &x {n: 1.5, b: off, t: 2027-01-04}\nb:\n  <<: *x\n  c: [0 7 * * *, '1', 07, ~, 2027-01-04T07:00:00Z]\nd:\n  n: 2\n  <<: *x\n  b: on\nn: #{@T}")`),
  I: forms('timeadd(@I, "24h") ¦ timeadd(@I, "-1.5h30s") ¦ timeadd(@I, "#{@N}m") ¦ timeadd(@T, @T)'),
  R: forms(
    String.raw`tolist(@R) ¦ toset(@R) ¦ concat(@R, @R) ¦ [{ a = @T, n = @N }] ¦ csvdecode("a,n\n\"0,30\",#{@T}\n")`,
  ),
  P: LEAVES.P,
};

type Sort = keyof typeof LEAVES;

const made = new Map<string, fc.Arbitrary<string>>();

function ofSort(sort: string, depth: number): fc.Arbitrary<string> {
  return cached(made, `${sort}${depth}`, () =>
    sort === 'X' ? anySort(depth) : compound(sort as Sort, depth),
  );
}

function anySort(depth: number): fc.Arbitrary<string> {
  return fc.oneof(...[...'TTNNBLLM'].map((sort) => ofSort(sort, depth)), fc.constant('null'));
}

function compound(sort: Sort, depth: number): fc.Arbitrary<string> {
  const leaf = fc.constantFrom(...LEAVES[sort]);
  if (depth === 0) return leaf;
  // Now and then an operand is of the wrong sort, to compare conversions and errors too.
  const operand = (wanted: string) =>
    fc.oneof(
      { weight: 14, arbitrary: ofSort(wanted, depth - 1) },
      { weight: 10, arbitrary: ofSort(wanted, 0) },
      { weight: 1, arbitrary: ofSort('X', 0) },
    );
  const all = [...FORMS[sort], ...forms(ANY_SORT.replaceAll('_', sort))];
  return fc.oneof(
    ...all.map((form) =>
      fc
        .tuple(
          ...form
            .split(/(@.)/)
            .map((part) => (part.startsWith('@') ? operand(part.charAt(1)) : fc.constant(part))),
        )
        .map((parts) => parts.join('')),
    ),
  );
}

/** Expressions of every form that is evaluated. In the tables above, `#{` stands for `${` and `↵` for a new line. */
export const expression = fc
  .oneof(ofSort('X', 1), ofSort('X', 2), ofSort('X', 3))
  .map((text) => text.replaceAll('#{', '${').replaceAll('↵', '\n'));
