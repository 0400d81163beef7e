// It must not build. The translator must name each of these lines, and no other.
open Yoke

let rec factorial n = if n < 2 then 1 else n * factorial (n - 1) // error: recursive, as 'factorial' is

let mutable calls = 0

[<Kernel>]
let neverLaunched (y: int[]) = y[0] <- [ y[1]; 2 ].Length // error: cannot call 'FSharpList

let run (devices: Devices) (y: int[]) (text: string) (given: int -> int) (cell: int ref) =
    devices.For(4, fun i -> y[i] <- text.Length) // error: cannot use strings
    devices.For(4, fun i -> y[i] <- ResizeArray<int>().Count) // error: cannot allocate a List
    devices.For(4, fun i -> y[i] <- given i) // error: the virtual call 'Invoke'
    devices.For(4, fun i -> if y[i] < 0 then failwith "negative") // error: cannot throw or catch
    devices.For(4, fun i -> y[i] <- factorial i)
    devices.For(4, fun i -> cell.Value <- i) // error: cannot write 'cell
    devices.For(4, fun i -> calls <- i) // error: cannot write 'calls'
    devices.For(4, fun i -> y[i] <- i)

printfn "never"
