# Each hook returns `nothing` to change nothing. Any other result that holds no tensor, such as the
# `Vector{Float32}` from a last `push!`, also counts as `nothing`, since a `do` block always returns
# something. A replacement is a tensor or a tuple.

replacement(result) = result isa Union{Tensor,Tuple} ? result : nothing

"A hook that has captured its own layer gets it anew at each call, so as not to keep it alive."
function without(layer::Layer, @nospecialize(hook))
    ismutable(hook) && return hook
    fields = Any[field isa Layer && field == layer ? Self() : field for field in fields_of(hook)]
    return any(field -> field isa Self, fields) ? Blueprint(typeof(hook), fields) : hook
end

function call_hook(user::CUser, self::Ptr{tn_module}, lists...)
    layer = borrow(self)
    return replacement(build(rooted(user), layer)(layer, lists...))
end

run_hook(cx::CContext, self::Ptr{tn_module}, items::CArray, count::Int64, user::CUser) =
    answer_list(() -> call_hook(user, self, Tuple(arguments_at(items, count))), cx)

function run_two_sided_hook(cx::CContext, self::Ptr{tn_module}, inputs::CArray, input_count::Int64,
                            outputs::CArray, output_count::Int64, user::CUser)
    return answer_list(cx) do
        call_hook(user, self, Tuple(arguments_at(inputs, input_count)),
                  Tuple(arguments_at(outputs, output_count)))
    end
end

run_grad_hook(cx::CContext, ::Ptr{tn_hook}, grad::Ptr{tn_tensor}, user::CUser) =
    answer_handle(() -> replacement(rooted(user)(borrow(grad))), cx)

"""
    on_grad(f, t) -> Hook

Calls `f(grad)` whenever backward has the gradient of `t`. A tensor that it returns replaces it.
"""
on_grad(f, t::Tensor) = make(tn_register_hook, t, @callback(run_grad_hook, CHandle), held(f)...)

"""
    before_forward(f, layer; prepend=false) -> Hook

Calls `f(layer, inputs)` before each call of the layer. A tensor or tuple that it returns replaces
the inputs, which are a tuple.
"""
before_forward(f, layer::Layer; prepend::Bool=false) = make(
    tn_module_register_forward_pre_hook, layer, @callback(run_hook, CHandle), prepend,
    held(without(layer, f))...)

"""
    after_forward(f, layer; prepend=false, always_call=false) -> Hook

Calls `f(layer, inputs, outputs)` after each call of the layer. It may return other outputs.
"""
after_forward(f, layer::Layer; prepend::Bool=false, always_call::Bool=false) = make(
    tn_module_register_forward_hook, layer, @callback(run_two_sided_hook, CHandle), prepend,
    always_call, held(without(layer, f))...)

"""
    before_backward(f, layer; prepend=false) -> Hook

Calls `f(layer, grad_outputs)` when backward reaches the layer. It may return other gradients.
"""
before_backward(f, layer::Layer; prepend::Bool=false) = make(
    tn_module_register_full_backward_pre_hook, layer, @callback(run_hook, CHandle), prepend,
    held(without(layer, f))...)

"""
    after_backward(f, layer; prepend=false) -> Hook

Calls `f(layer, grad_inputs, grad_outputs)` when backward has passed the layer. It may return other
gradients for the inputs.
"""
after_backward(f, layer::Layer; prepend::Bool=false) = make(
    tn_module_register_full_backward_hook, layer, @callback(run_two_sided_hook, CHandle), prepend,
    held(without(layer, f))...)

"Unregisters a hook. Until then it stays, whether or not the `Hook` is kept."
remove!(hook::Hook) = call(tn_hook_remove, hook)
