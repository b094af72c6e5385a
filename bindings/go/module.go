package tenon

import (
	"reflect"
	"regexp"
	"strings"
)

// Forwarder defines a module from one tensor to one tensor.
type Forwarder interface {
	Forward(cx *Context, input *Tensor) *Tensor
}

// MultiForwarder defines a module with any number of inputs and outputs.
type MultiForwarder interface {
	Forward(cx *Context, inputs ...*Tensor) []*Tensor
}

// ForwardFunc is a function as a [Forwarder] with no members.
type ForwardFunc func(cx *Context, input *Tensor) *Tensor

// Forward calls f.
func (f ForwardFunc) Forward(cx *Context, input *Tensor) *Tensor { return f(cx, input) }

// NewModule makes a module of a struct value. Its exported fields are its members, under their
// names in snake case: a *Module is a child, a []*Module a ModuleList, and a *Tensor a parameter.
// A tag renames one, or gives a tensor another role:
//
//	Mean  *tenon.Tensor `tenon:"running_mean,buffer"` // saved and moved, but not trained
//	Mask  *tenon.Tensor `tenon:",transient"`          // a buffer that is not saved
//	Table *tenon.Tensor `tenon:",frozen"`             // a parameter with no gradient
//
// Each call of Forward gets a copy of the struct, with the members that the module has then. So it
// is right after [Module.DeepCopy] or [Module.SetSubmodule], any number of goroutines may run it,
// and the definition holds no handle that could keep the module alive. Forward runs in a scope.
func NewModule(cx *Context, definition Forwarder) *Module {
	d := define(cx, definition)
	c := cx.begin(tn_module_new1).string(d.name).callback(tn_forward1, forward1{d})
	return d.register(cx, owned[Module](cx, c.closure().run()), definition)
}

// NewMultiModule is [NewModule] for a module that is run with [Module.CallMulti].
func NewMultiModule(cx *Context, definition MultiForwarder) *Module {
	d := define(cx, definition)
	c := cx.begin(tn_module_new).string(d.name).callback(tn_forward, forward{d})
	return d.register(cx, owned[Module](cx, c.closure().run()), definition)
}

// CallMulti runs the module, with its hooks, on any number of tensors, scalars and nils.
func (m *Module) CallMulti(cx *Context, inputs ...*Tensor) []*Tensor {
	return toSlice[Tensor](cx, cx.begin(tn_module_call).handle(m.base()).handles(bases(inputs)).run())
}

// Train puts the module and its descendants in training mode.
func (m *Module) Train(cx *Context) { m.SetTraining(cx, true) }

// String returns the module as PyTorch prints it.
func (m *Module) String() string { return describe(m.Text) }

type (
	forward1 struct{ *definition }
	forward  struct{ *definition }
)

func (f forward1) invoke(cx *Context, w []word) word {
	self := f.bind(cx, w[0]).(Forwarder)
	if cx.Err() != nil {
		return 0
	}
	return cx.giveTensor(self.Forward(cx, lent[Tensor](cx, w[1])))
}

func (f forward) invoke(cx *Context, w []word) word {
	self := f.bind(cx, w[0]).(MultiForwarder)
	if cx.Err() != nil {
		return 0
	}
	return cx.giveTensors(self.Forward(cx, lentTensors(cx, w[1], w[2])...))
}

// definition is what a user's value says of a module.
type definition struct {
	name     string
	template reflect.Value // the value, with its members set to nil
	members  []member
}

type member struct {
	field      int
	name, role string
}

var wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

func define(cx *Context, value any) *definition {
	d := new(definition)
	t := reflect.TypeOf(value)
	if t == nil || t.Kind() == reflect.Pointer {
		cx.Fail(errorf(ErrArgument, "module_new: pass a struct by value, and not a %T; "+
			"state that Forward changes goes behind a pointer in one of its fields", value))
		return d
	}
	d.name, d.template = t.Name(), reflect.New(t).Elem()
	d.template.Set(reflect.ValueOf(value))
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		field := t.Field(i)
		name, role, _ := strings.Cut(field.Tag.Get("tenon"), ",")
		switch reflect.Zero(field.Type).Interface().(type) {
		case *Tensor, *Module, []*Module:
		case []*Tensor, map[string]*Tensor, map[string]*Module:
			cx.Fail(errorf(ErrArgument, "module_new: %v.%s would not be trained or saved; use a module "+
				"from NewParameterList, NewParameterDict or NewModuleDict", t, field.Name))
			return d
		default:
			continue
		}
		if !field.IsExported() {
			cx.Fail(errorf(ErrArgument, "module_new: %v.%s must be exported to be a member", t, field.Name))
			return d
		}
		if name == "" {
			name = strings.ToLower(wordBoundary.ReplaceAllString(field.Name, "${1}${3}_${2}${4}"))
		}
		d.members = append(d.members, member{i, name, role})
		d.template.Field(i).SetZero()
	}
	return d
}

// register gives a new module the members that value has.
func (d *definition) register(cx *Context, m *Module, value any) *Module {
	for _, each := range d.members {
		switch field := reflect.ValueOf(value).Field(each.field).Interface().(type) {
		case *Module:
			m.AddModule(cx, each.name, field)
		case []*Module:
			list := NewModuleList(cx, field...)
			m.AddModule(cx, each.name, list)
			list.Release()
		case *Tensor:
			switch usual := each.role == "" || each.role == "buffer"; each.role {
			case "", "frozen":
				m.RegisterParameter(cx, each.name, field, RegisterParameterOptions{RequiresGrad: &usual})
			case "buffer", "transient":
				m.RegisterBuffer(cx, each.name, field, RegisterBufferOptions{Persistent: &usual})
			default:
				cx.Fail(errorf(ErrArgument, "module_new: the tag of %s.%s says %q, which is not "+
					"buffer, transient or frozen", d.name, each.name, each.role))
			}
		}
	}
	if cx.Err() != nil {
		m.Release()
		return nil
	}
	return m
}

// bind returns the user's value with the members that a module has now.
func (d *definition) bind(cx *Context, native word) any {
	value := reflect.New(d.template.Type()).Elem()
	value.Set(d.template)
	m := lent[Module](cx, native)
	for _, each := range d.members {
		switch field := value.Field(each.field).Addr().Interface().(type) {
		case **Module:
			*field = m.Submodule(cx, each.name)
		case *[]*Module:
			list := m.Submodule(cx, each.name)
			for i := range list.ChildCount(cx) {
				*field = append(*field, list.ChildAt(cx, i))
			}
		case **Tensor:
			if each.role == "buffer" || each.role == "transient" {
				*field = m.Buffer(cx, each.name)
			} else {
				*field = m.Parameter(cx, each.name)
			}
		}
	}
	return value.Interface()
}
