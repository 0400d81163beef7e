open Yoke

let source = """
    kernel void saxpy(float a, global const float *x, global float *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }"""

let saxpy (x: float32[]) (y: float32[]) =
    use devices = Devices.Open()
    use program = devices.Compile source
    program.Run("saxpy", x.Length, 2f, x, y)
    y

printfn "%A" (saxpy [| 1f; 2f; 3f |] [| 10f; 20f; 30f |]) // [|12.0f; 24.0f; 36.0f|]
