# A dotted call runs its function once, on `Element`s that each stand for a whole tensor. So `f.(t)`
# works for any function that is made of the ones below and has no branch on an element's value.

using Base.Broadcast: AbstractArrayStyle, Broadcasted, BroadcastStyle, materialize

struct TensorStyle <: BroadcastStyle end

Base.broadcastable(t::Tensor) = t
Base.BroadcastStyle(::Type{Tensor}) = TensorStyle()
Base.BroadcastStyle(style::TensorStyle, ::Union{AbstractArrayStyle,Broadcast.Style{Tuple}}) = style

element(::Tensor, t::Tensor) = Element(t)
element(first::Tensor, lazy::Broadcasted) = element(first, materialize(lazy))
element(first::Tensor, array::AbstractArray) = Element(beside(first, array))
element(first::Tensor, tuple::Tuple) = element(first, collect(tuple))
element(::Tensor, value::Ref) = value[]
element(::Tensor, value) = value

first_tensor(first, rest...) = first isa Tensor ? first : first_tensor(rest...)

function Broadcast.broadcasted(::TensorStyle, f::F, arguments::Vararg{Any,N}) where {F,N}
    first = first_tensor(arguments...)
    f isa Type && N == 1 && return to(first, f; copy=true)
    result = f(map(argument -> element(first, argument), arguments)...)
    return gathered(result, filter(argument -> argument isa Tensor, arguments))
end

"A dotted call's result as a tensor of its own, even if the function gave an argument or a number."
gathered(x::Element, tensors) = any(t -> t === x.tensor, tensors) ? copy(x.tensor) : x.tensor
gathered(x::Real, tensors) =
    Ops.new_full(tensors[1], Broadcast.broadcast_shape(map(size, tensors)...), x; dtype=typeof(x))
gathered(other, tensors) = other

assign!(t::Tensor, value) = Ops.copy!(t, beside(t, value))
assign!(part::Selection, value) = setindex!(part.tensor, value, part.indices...)

Broadcast.materialize!(target::Union{Tensor,Selection}, value) = assign!(target, value)
Broadcast.materialize!(target::Union{Tensor,Selection}, lazy::Broadcasted) =
    assign!(target, materialize(lazy))
Broadcast.materialize!(array::AbstractArray, t::Tensor) = array .= Array(t)

const UNARY = (
    :- => :neg, :! => :logical_not, :~ => :bitwise_not, :inv => :reciprocal, :abs2 => :square,
    (f => f for f in (
        :abs, :sign, :signbit, :sqrt, :exp, :exp2, :expm1, :log, :log2, :log10, :log1p, :sin, :cos,
        :tan, :asin, :acos, :atan, :sinc, :sinh, :cosh, :tanh, :asinh, :acosh, :atanh, :deg2rad,
        :rad2deg, :floor, :ceil, :trunc, :round, :isnan, :isinf, :isfinite))...,
)

for (f, op) in UNARY
    @eval Base.$f(x::Element) = Element(Ops.$op(x.tensor))
    f === :- || @eval Base.$f(t::Tensor) = ndims(t) == 0 ? Ops.$op(t) : throw_undotted($f)
end

# Julia derives `!=`, `>` and `>=`. Methods of those would make it recompile much of itself.
const BINARY = (
    :+ => :add, :- => :sub, :* => :mul, :/ => :true_divide, :^ => :pow, :fld => :floor_divide,
    :rem => :fmod, :mod => :remainder, :max => :maximum, :min => :minimum, :(==) => :eq,
    :< => :lt, :<= => :le, :& => :bitwise_and, :| => :bitwise_or, :xor => :bitwise_xor,
    :<< => :bitwise_left_shift, :>> => :bitwise_right_shift, :atan => :atan2, :hypot => :hypot,
    :copysign => :copysign,
)

plain(x) = x isa Element ? x.tensor : x

for (A, B) in ((Element, Element), (Element, Real), (Real, Element))
    for (f, op) in BINARY
        @eval Base.$f(a::$A, b::$B) = Element(Ops.$op(plain(a), plain(b)))
    end
    @eval Base.div(a::$A, b::$B) = Element(Ops.div(plain(a), plain(b); rounding_mode=:trunc))
end

Base.ifelse(condition::Element, a, b) = Element(Ops.where(condition.tensor, plain(a), plain(b)))
Base.clamp(x::Element, low, high) = Element(Ops.clamp(x.tensor; min=plain(low), max=plain(high)))
Base.muladd(a::Element, b, c) = a * b + c
Base.zero(x::Element) = Element(Ops.zeros_like(x.tensor))
Base.one(x::Element) = Element(Ops.ones_like(x.tensor))
