// What src/analysis/time/bursts/scan.ts provides.

/** Tells of a window of entries in which a function may have risen. */
export declare function rose(
  culprit: i32,
  first: i32,
  end: i32,
  hits: f64,
  samples: f64,
  squares: f64,
): void;
