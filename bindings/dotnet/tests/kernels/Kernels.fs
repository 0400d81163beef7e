// Each kernel runs in a plain loop and then on the devices, and both must leave the same arrays.
#nowarn "3535"
open System
open System.Numerics
open System.Runtime.CompilerServices
open System.Runtime.InteropServices
open System.Threading
open Yoke

[<Literal>]
let N = 1000

let seeded = Random 1
let fill (first: 'T list) next = Array.init N (fun i -> if i < first.Length then first[i] else next ())
let a = fill [ 0; -1; Int32.MinValue; Int32.MaxValue; 32 ] (fun () -> seeded.Next(Int32.MinValue, Int32.MaxValue) >>> seeded.Next 32)
let b = fill [ -1; 0; 33 ] (fun () -> seeded.Next(-100, 100))
let l = fill [ Int64.MinValue; 0L ] (fun () -> seeded.NextInt64(Int64.MinValue, Int64.MaxValue) >>> seeded.Next 64)
let bytes = fill [ 0uy; 255uy ] (fun () -> byte (seeded.Next 256))
let x = fill [] (fun () -> seeded.NextSingle() * 8f - 4f)
let odd = fill [ 0f; -0f; nanf; infinityf; -infinityf; 3e9f; 1e-40f; 0.5f; 2.5f ] (fun () -> seeded.NextSingle() * 600f - 300f)
let d = fill [] (fun () -> seeded.NextDouble() * 8. - 4.)
let grid = Array2D.init 25 40 (fun row column -> a[row * 40 + column])
let o = Array.zeroCreate<int> N
let w = Array.zeroCreate<int64> N
let f = Array.zeroCreate<float32> N
let r = Array.zeroCreate<float> N
let lineups = [ for selector in Environment.GetCommandLineArgs()[1..] -> Devices.Open selector ]
let mutable count = 0
let mutable failures = 0

let after run =
    for output in [ o :> Array; w; f; r ] do Array.Clear output
    run ()
    Array.append (Array.map int64 o) w, Array.append (Array.map float f) r

type T =
    static member K(body: Action<int>, [<Optional>] tolerance: float, [<CallerLineNumber; Optional; DefaultParameterValue 0>] line: int) =
        count <- count + 1
        let whole, reals = after (fun () -> for i in 0 .. N - 1 do body.Invoke i)
        let near (p: float) (q: float) = p.Equals q || abs (p - q) <= tolerance * max 1. (abs q)
        for devices in lineups do
            try
                let launch = Launch.For(N, body, Chunks = if devices.Count > 1 then 3 else 0)
                let ours, ourReals = after (fun () -> devices.Run launch)
                if ours <> whole || not (Array.forall2 near ourReals reals) then failwith "the results differ"
            with failure ->
                failures <- failures + 1
                printfn $"Kernels.fs:{line}: on {devices[0].Id}: {failure.Message}"

[<Struct>]
type Point =
    { X: float32; Y: float32 }
    member p.Length = sqrt (p.X * p.X + p.Y * p.Y)
    static member (+)(p: Point, q: Point) = { X = p.X + q.X; Y = p.Y + q.Y }

[<Struct>]
type Counter =
    val mutable Total: int
    member c.Add more = c.Total <- c.Total + more

[<Struct>]
type Shape =
    | Dot
    | Circle of radius: float32
    | Box of width: float32 * height: float32

type Colour =
    | Red = 0
    | Green = 5

type IArea =
    abstract Area: float32 -> float32

[<Struct>]
type Square(side: float32) =
    interface IArea with
        member _.Area scale = side * side * scale

type Settings = { Gain: float32; Weights: float32[] }

[<Measure>]
type m

let rec gcd p q = if q = 0 then p else gcd q (p % q)
let split n = n / 7, n % 7
let inline square v = v * v
let swap (p: byref<'T>) (q: byref<'T>) = let t = p in p <- q; q <- t
let first (struct (p: 'T, _: 'U)) = p
let areaOf<'T when 'T: struct and 'T :> IArea> (shape: 'T) = shape.Area 2f
let shapeOf i = match i % 3 with 0 -> Dot | 1 -> Circle x[i] | _ -> Box(x[i], 2f)
let positive n = if n > 0 then ValueSome n else ValueNone
let inline twice ([<InlineIfLambda>] g: int -> int) v = g (g v)
let total (all: ReadOnlySpan<int>) =
    let mutable sum = 0
    for one in all do sum <- sum + one
    sum
[<return: Struct>]
let (|Even|_|) n = if n % 2 = 0 then ValueSome(n / 2) else ValueNone

let arithmetic () =
    T.K(fun i -> o[i] <- a[i] + b[i])
    T.K(fun i -> o[i] <- a[i] - b[i] * a[i])
    T.K(fun i -> o[i] <- -a[i] ^^^ ~~~b[i])
    T.K(fun i -> o[i] <- (a[i] &&& 255) ||| (b[i] <<< 8))
    T.K(fun i -> o[i] <- a[i] / 7 + a[i] % -7)
    T.K(fun i -> o[i] <- int (uint32 a[i] / 7u + uint32 a[i] % 1000u))
    T.K(fun i -> o[i] <- if b[i] > 0 then a[i] / b[i] else 0)
    T.K(fun i -> o[i] <- a[i] <<< b[i])
    T.K(fun i -> o[i] <- (a[i] >>> b[i]) + int (uint32 a[i] >>> b[i]))
    T.K(fun i -> w[i] <- (l[i] <<< b[i]) ^^^ (l[i] >>> b[i]))
    T.K(fun i -> w[i] <- l[i] * l[N - 1 - i] + l[i] / 10L)
    T.K(fun i -> w[i] <- int64 (uint64 l[i] / 3UL + uint64 a[i]))
    T.K(fun i -> o[i] <- int (sbyte a[i]) + int (byte a[i]) + int (int16 l[i]) + int (uint16 l[i]))
    T.K(fun i -> o[i] <- int (bytes[i] * 3uy + 200uy))
    T.K(fun i -> o[i] <- int (int16 a[i] <<< b[i]))
    T.K(fun i -> o[i] <- if uint32 a[i] > uint32 b[i] then 1 else 2)
    T.K(fun i -> o[i] <- int odd[i])
    T.K(fun i -> w[i] <- int64 odd[i] + int64 (uint32 odd[i]))
    T.K(fun i -> r[i] <- float a[i] + float l[i] + float (uint64 l[i]))
    T.K(fun i -> f[i] <- float32 (uint32 a[i]) + float32 d[i])
    T.K(fun i -> f[i] <- x[i] * x[N - 1 - i] + odd[i])
    T.K(fun i -> f[i] <- odd[i] / x[i] - odd[i] % 7f)
    T.K(fun i -> o[i] <- if odd[i] < 0f then 1 elif odd[i] >= 0f then 2 else 3)
    T.K(fun i -> o[i] <- compare a[i] b[i] + compare x[i] 0f)
    T.K(fun i -> o[i] <- Checked.(+) b[i] (Checked.int x[i]))
    T.K(fun i -> o[i] <- int (char bytes[i]) + (if char bytes[i] > 'a' then 1 else 0))
    T.K(fun i -> r[i] <- float (d[i] * 2.0<m> + 1.0<m>))

let control () =
    T.K(fun i -> for k in 0 .. b[i] do o[i] <- o[i] + k)
    T.K(fun i -> for k = b[i] downto 0 do o[i] <- o[i] * 3 + k)
    T.K(fun i -> for k in 1 .. 3 .. b[i] do o[i] <- o[i] + k)
    T.K(fun i -> for k in 0L .. int64 b[i] do w[i] <- w[i] + k)
    T.K(fun i -> for k in 20 .. -4 .. b[i] / 9 do o[i] <- o[i] + k)
    T.K(fun i -> for y in 0 .. 5 do for k in 0 .. y do o[i] <- o[i] + k * y * i)
    T.K(fun i -> for one in b do o[i] <- o[i] + (one &&& i))
    T.K(fun i ->
        let mutable n = i + 1
        while n <> 1 do
            n <- if n % 2 = 0 then n / 2 else 3 * n + 1
            o[i] <- o[i] + 1)
    T.K(fun i ->
        let mutable k = 0
        while k < 50 && b[k] <> b[i] do k <- k + 1
        o[i] <- k)
    T.K(fun i -> o[i] <- if a[i] > 0 && (b[i] < 0 || x[i] > 1f) && not (l[i] = 0L) then 5 else 6)
    T.K(fun i -> o[i] <- 3 + (if a[i] > 0 then gcd i 360 else gcd 24 i) * 2)
    T.K(fun i -> o[i] <- match i % 9 with 0 | 1 -> 4 | 2 -> 5 | 4 -> 7 | _ -> 9)
    T.K(fun i -> o[i] <- match b[i] with n when n < 0 -> -n | 99 -> 1 | n -> n * 2)
    T.K(fun i -> o[i] <- match i % 3, a[i] > 0 with 0, true -> 1 | 0, _ -> 2 | _, false -> 3 | _ -> 4)
    T.K(fun i -> o[i] <- match b[i] with Even half -> half | _ -> -1)
    T.K(fun i -> o[i] <- if i > 0 && i < a.Length - 1 then a[i - 1] + a[i + 1] else 0)
    T.K(fun i -> o[i] <- a[int bytes[i]])
    T.K(fun i -> o[i] <- (if i % 2 = 0 then a else b)[i])
    T.K(fun i -> o[i] <- a[i] |> square |> abs |> min 9999)
    T.K(fun i -> let add p = p + i in o[i] <- add 1 * add b[i])
    T.K(fun i -> let mix p q = p * i + q in o[i] <- mix 1 2 + mix b[i] 3)
    T.K(fun i -> o[i] <- twice (fun v -> v * 3 + i) b[i])
    T.K(fun i -> if b[i] > 0 then o[i] <- 1)

let types () =
    let gain, corner = 2.5f + x[0], { X = 1f; Y = x[1] }
    let settings = { Gain = 3f; Weights = [| 0.5f; 0.25f |] }
    let points = x |> Array.mapi (fun i v -> { X = v; Y = float32 i })
    let scratch = Array.zeroCreate<Point> N
    let pairs = a |> Array.mapi (fun i v -> struct (bytes[i], d[i], v))
    let table = Array2D.zeroCreate<float32> 25 40
    T.K(fun i -> f[i] <- gain * x[i] + corner.Y)
    T.K(fun i -> f[i] <- settings.Gain * settings.Weights[i &&& 1])
    T.K(fun i -> f[i] <- (points[i] + corner).Length)
    T.K(fun i -> scratch[i] <- { points[i] with Y = 3f }; f[i] <- scratch[i].Length)
    T.K(fun i -> let { X = p; Y = q } = points[i] in f[i] <- p * q)
    T.K(fun i -> let mutable c = Counter() in c.Add i; c.Add b[i]; o[i] <- c.Total)
    T.K(fun i -> f[i] <- match shapeOf i with Dot -> 0f | Circle s -> 3f * s * s | Box(p, q) -> p * q)
    T.K(fun i -> o[i] <- match enum<Colour> (i % 7) with Colour.Red -> 1 | Colour.Green -> 2 | _ -> 3)
    T.K(fun i -> let q, rest = split i in o[i] <- q * 100 + rest)
    T.K(fun i -> let p = (if i % 2 = 0 then i, 1 else 2, i) in o[i] <- fst p - snd p)
    T.K(fun i -> let struct (p, q, s) = pairs[i] in r[i] <- float p + q + float s)
    T.K(fun i -> o[i] <- first (struct (b[i], 2.)))
    T.K(fun i -> o[i] <- match positive b[i] with ValueSome n -> n | ValueNone -> -5)
    T.K(fun i -> f[i] <- areaOf (Square x[i]))
    T.K(fun i -> f[i] <- square x[i] + float32 (square b[i]))
    T.K(fun i ->
        let mutable p = a[i]
        let mutable q = b[i]
        swap &p &q
        o[i] <- p - q)
    T.K(fun i -> let own = &o[i] in own <- i; own <- own + 3)
    T.K(fun i -> o[i] <- grid[i / 40, i % 40])
    T.K(fun i -> o[i] <- Array2D.length1 grid * Array2D.length2 grid + grid.GetLength 0 + Array.length a + i)
    T.K(fun i -> table[i / 40, i % 40] <- x[i]; f[i] <- table[i / 40, i % 40])
    T.K(fun i -> let own = Array.zeroCreate<float32> 4 in own[i &&& 3] <- x[i]; f[i] <- own[1] + own[2])
    T.K(fun i -> let weights = [| 1; -4; 6; -4; 1; 0; 9 |] in o[i] <- weights[i % 7])
    T.K(fun i -> let own = [| x[i]; gain |] in f[i] <- own[i &&& 1])
    T.K(fun i -> o[i] <- total (ReadOnlySpan(a, i / 2, 5)))
    T.K(fun i -> let part = o.AsSpan(i, 1) in part[0] <- i)

let libraries () =
    let vectors = x |> Array.mapi (fun i v -> Vector3(v, x[N - 1 - i], 1f))
    T.K(fun i -> f[i] <- min odd[i] x[i])
    T.K(fun i -> f[i] <- max x[i] odd[i])
    T.K(fun i -> o[i] <- min a[i] b[i] + max b[i] 0 + abs b[i] + sign a[i])
    T.K(fun i -> f[i] <- round odd[i] + floor x[i] + ceil x[i] + truncate x[i])
    T.K(fun i -> r[i] <- round d[i] + floor d[i] + abs d[i] + float (sign d[i]))
    T.K(fun i -> f[i] <- sqrt odd[i] + abs x[i])
    T.K((fun i -> r[i] <- sin d[i] + cos d[i] * atan2 d[i] 2. + tanh d[i]), 1e-14)
    T.K((fun i -> f[i] <- exp x[i] + log (x[i] + 5f) + log10 (x[i] + 5f)), 1e-5)
    T.K((fun i -> r[i] <- 2. ** d[i]), 1e-14)
    T.K(fun i -> w[i] <- pown (int64 (i % 3 + 1)) (i % 5 - 2) + int64 (pown (uint32 i) (i % 3)))
    T.K(fun i -> r[i] <- pown d[i] 3)
    T.K(fun i -> o[i] <- pown b[i] (i % 4))
    T.K(fun i -> f[i] <- Math.Clamp(odd[i], -1f, 1f) + MathF.FusedMultiplyAdd(x[i], x[i], -3f))
    T.K(fun i -> o[i] <- if Single.IsNaN odd[i] then 1 elif Single.IsInfinity odd[i] then 2 else 0)
    T.K(fun i -> o[i] <- BitOperations.PopCount(uint32 a[i]) + BitOperations.LeadingZeroCount(uint64 l[i]))
    T.K(fun i -> o[i] <- int (BitOperations.RotateLeft(uint32 a[i], b[i])))
    T.K(fun i -> o[i] <- BitConverter.SingleToInt32Bits x[i])
    T.K(fun i -> let v = Vector2(x[i], 1f) * 2f - Vector2.One in f[i] <- v.X * v.Y)
    T.K((fun i -> f[i] <- Vector3.Dot(Vector3.Cross(vectors[i], Vector3.UnitY), Vector3.Normalize vectors[N - 1 - i])), 1e-5)
    T.K((fun i -> f[i] <- Vector4(vectors[i], 2f).Length()), 1e-6)
    T.K((fun i -> let z = Complex(d[i], 1.) in r[i] <- (z * z / Complex(0.6, 0.8) + Complex.Conjugate z).Real), 1e-14)
    T.K((fun i -> r[i] <- Complex.Abs(Complex(d[i], 2.))), 1e-14)
    T.K(fun i -> Interlocked.Add(&o[int bytes[i]], a[i]) |> ignore)
    T.K(fun i -> Interlocked.Increment &w[i % 7] |> ignore)
    T.K(fun i -> Atomic.Max(&o[i % 7], a[i]))
    T.K((fun i -> Atomic.Add(&r[i % 10], d[i])), 1e-12)
    T.K(fun i -> let mutable random = Philox(7UL, i) in f[i] <- random.NextNormal() + random.NextSingle())

[<Kernel>]
let add (p: int[]) (q: int[]) (sums: int[]) =
    let mutable i = Item.X
    while i < p.Length do
        sums[i] <- p[i] + q[i]
        i <- i + Items.X

// The ways in, as F# writes them.
let calls (devices: Devices) =
    let cells = Array2D.zeroCreate<int> 3 4
    use kept = devices.CreateArray<int> 2
    use program = devices.Compile "kernel void ones(global int *c) { c[get_global_id(1) * 4 + get_global_id(0)] += 1; }"
    devices.Run(add, 64, a, b, o)
    devices.For(4, 3, fun column row -> cells[row, column] <- 10 * row + column)
    devices.For(2, fun i -> kept[i] <- kept[i] + i)
    program.Run("ones", (4, 3), cells)
    program.Run("ones", struct (4, 3), cells)
    o = Array.map2 (+) a b && cells[2, 3] = 25 && kept.ToArray() = [| 0; 1 |] && devices.ForSum(N, fun i -> b[i]) = Array.sum b

arithmetic ()
control ()
types ()
libraries ()
printfn $"{count} kernels, {failures} failures"
exit (if failures = 0 && count >= 100 && List.forall calls lineups then 0 else 1)
