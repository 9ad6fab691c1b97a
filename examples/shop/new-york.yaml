version: 1
steps:
  - select: { zone: UTC }
    zone: { to: America/New_York, keep: instants }
  - select: { name: open }
    set: { minSize: 8 }
