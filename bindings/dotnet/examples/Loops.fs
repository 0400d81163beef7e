open Yoke

let x, y = [| 1f; 2f; 3f |], [| 10f; 20f; 30f |]
let devices = Devices.Open()
devices.For(y.Length, fun i -> y[i] <- y[i] + 2f * x[i])
printfn "%A" y // [|12.0f; 24.0f; 36.0f|]
