// Refusals to edit source that several modules share.
export const REFUSALS = {
  undeclared: 'No Terraform configuration that was read declares it. Make the change by hand.',
  downloaded:
    'A tool downloaded or generated the file, and would overwrite an edit. Change it at its source.',
  'not-utf-8': 'The file is not UTF-8. Save it as UTF-8, or make the change by hand.',
};
