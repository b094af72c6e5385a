# Julia compiles what it runs, so all of these share one process. Names as arguments choose some.
#
# Expected values are those of Julia's own arrays, or of a formula worked by hand.

using LinearAlgebra
using Statistics
using Tenon
using Test

const PARTS = ["abi", "tensors", "ops", "autograd", "layers", "training", "data", "checkpoints",
               "devices", "tasks", "memory"]

struct Boom <: Exception
    tag::Base.RefValue{Int}  # so that no two are identical
end

Boom() = Boom(Ref(0))

"What `f` throws."
thrown(f) = try f(); nothing catch error; error end

"An array with no two elements alike, in no order."
numbers(dims...) = reshape(Float64[mod(37i, 101) - 50 for i in 1:prod(dims)], dims) ./ 8

"Collects until finalizers, and what they let go of in their turn, have run."
settle() = foreach(_ -> GC.gc(), 1:3)

@testset verbose = true "Tenon" begin
    @testset "$part" for part in (isempty(ARGS) ? PARTS : ARGS)
        include("$part.jl")
    end
end
