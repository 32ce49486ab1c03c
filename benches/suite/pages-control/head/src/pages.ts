export function pageOf<T>(items: T[], page: number, size: number): T[] {
  return items.slice(page * size, (page + 1) * size);
}

export function allPages<T>(items: T[], size: number): T[][] {
  if (!Number.isInteger(size) || size < 1) {
    throw new RangeError("size must be a positive integer");
  }
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, page) => pageOf(items, page, size));
}
