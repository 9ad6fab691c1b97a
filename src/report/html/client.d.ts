export function enhance(): void;
