// F# gives the fields of its structs other names than C# does.
open Yoke

[<Struct>]
type Right = { X: float32; Y: float32 }

[<Struct>]
type Record = { y: float32; x: float32 }

[<Struct>]
type Fields =
    val Y: float32
    val X: float32

let outcome (arg: Arg) =
    use devices = Devices.Open "cpu"
    use program = devices.Compile "typedef struct { float x, y; } point; kernel void k(global point *p) {}"
    try
        program.Run("k", 1, arg)
        "runs"
    with :? YokeException as refusal ->
        refusal.Message.Split "'" |> Array.rev |> Array.item 1 // the last name that it quotes

let one<'T when 'T: unmanaged and 'T: struct and 'T: (new: unit -> 'T) and 'T :> System.ValueType> () =
    outcome (Arg.Of(Array.zeroCreate<'T> 1))

printfn "%s %s %s" (one<Right> ()) (one<Record> ()) (one<Fields> ())
