;; Multiplies a matrix of f64 by itself, and gives the last element of the product.
(module
  (memory 8)
  (func $square (export "square") (param $n i32) (result i32)
    (local $stride i32) (local $size i32) (local $row i32) (local $column i32)
    (local $left i32) (local $right i32) (local $sum f64)
    (local.set $stride (i32.shl (local.get $n) (i32.const 3)))
    (local.set $size (i32.mul (local.get $n) (local.get $stride)))
    (loop $fill
      (f64.store (local.get $left) (f64.convert_i32_u (i32.rem_u (local.get $left) (i32.const 13))))
      (br_if $fill
        (i32.lt_u (local.tee $left (i32.add (local.get $left) (i32.const 8))) (local.get $size))))
    (loop $rows
      (local.set $column (i32.const 0))
      (loop $columns
        (local.set $sum (f64.const 0))
        (local.set $left (local.get $row))
        (local.set $right (local.get $column))
        (loop $terms
          (local.set $sum
            (f64.add (local.get $sum)
              (f64.mul (f64.load (local.get $left)) (f64.load (local.get $right)))))
          (local.set $left (i32.add (local.get $left) (i32.const 8)))
          (br_if $terms
            (i32.lt_u (local.tee $right (i32.add (local.get $right) (local.get $stride)))
              (local.get $size))))
        (f64.store (i32.add (local.get $size) (i32.add (local.get $row) (local.get $column)))
          (local.get $sum))
        (br_if $columns
          (i32.lt_u (local.tee $column (i32.add (local.get $column) (i32.const 8)))
            (local.get $stride))))
      (br_if $rows
        (i32.lt_u (local.tee $row (i32.add (local.get $row) (local.get $stride))) (local.get $size))))
    (i32.trunc_f64_s (local.get $sum)))
  (func (export "main") (result i32)
    (call $square (i32.const 150))))
