package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"
)

const (
	restSession       = "/rest/com/vmware/cis/session"
	restSessionHeader = "vmware-api-session-id"
)

// A rule changes how calls are served. Operation is a SOAP method, "VERB /path?query" with ids
// written as {id}, "changes" for every mutation, or "*".
type rule struct {
	Operation string
	// refuse, failTask, holdTask, ignore, unavailable, loseReply, holdReply or hang.
	Effect string
	// For refuse and failTask, the name of a vim25 fault type.
	Fault string
	// Matching calls to let through first, and how many to affect (0 is all).
	Skip, Times int
	// For holdTask: do not copy the caller's operation id into the task.
	Unlabelled bool

	hits int
}

type call struct {
	Operation string `json:"operation"`
	Change    bool   `json:"change"`
	// Kept for mutations only.
	Body string `json:"body"`
	// Milliseconds since the Unix epoch.
	Time     int64 `json:"time"`
	Affected bool  `json:"affected"`
}

type front struct {
	lab *lab

	sync.Mutex
	password       string
	calls          []call
	rules          []*rule
	released       chan struct{}
	violations     []string
	restSessions   map[string]bool
	destroyedDisks []string
	// The REST simulators keep their state in plain maps.
	restTurn sync.Mutex
}

func newFront(l *lab) *front {
	return &front{lab: l, password: password, released: make(chan struct{}), restSessions: map[string]bool{}}
}

func (f *front) accepts(login *types.Login) bool {
	f.Lock()
	defer f.Unlock()
	return login.UserName == user && login.Password == f.password
}

var (
	restID     = regexp.MustCompile(`id:[^/?]+|[0-9a-f]{8}-[0-9a-f-]{27}`)
	restRead   = regexp.MustCompile(`^GET |action=(list|find)|/cis/session`)
	soapChange = regexp.MustCompile(`_Task$|^ShutdownGuest$|^GenerateKey$`)
)

// admit logs a call and returns the rule that applies, with the channel that ends its hold.
func (f *front) admit(c call) (applied rule, released chan struct{}) {
	f.Lock()
	defer f.Unlock()
	for _, r := range f.rules {
		if r.Operation == c.Operation || r.Operation == "*" || r.Operation == "changes" && c.Change {
			r.hits++
			if r.hits > r.Skip && (r.Times == 0 || r.hits <= r.Skip+r.Times) {
				applied, c.Affected = *r, true
				break
			}
		}
	}
	if !c.Change {
		c.Body = ""
	}
	c.Time = time.Now().UnixMilli()
	f.calls = append(f.calls, c)
	return applied, f.released
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	isRest := strings.HasPrefix(r.URL.Path, "/rest/")
	envelope, method := new(element), new(element)
	c := call{Body: string(body)}
	if isRest {
		c.Operation = r.Method + " " + restID.ReplaceAllString(r.URL.RequestURI(), "{id}")
		c.Change = !restRead.MatchString(c.Operation)
	} else {
		if envelope, method, err = parseCall(body); err == nil {
			err = validateCall(method)
		}
		if err != nil {
			f.Lock()
			f.violations = append(f.violations, err.Error())
			f.Unlock()
			writeFault(w, new(types.InvalidRequest), "InvalidRequest", err.Error())
			return
		}
		c.Operation = method.XMLName.Local
		c.Change = soapChange.MatchString(c.Operation)
	}

	applied, released := f.admit(c)
	wait := func() {
		select {
		case <-released:
		case <-r.Context().Done():
		}
	}
	this := types.ManagedObjectReference{Type: method.find("_this").attr("", "type"), Value: method.find("_this").Text}
	if c.Operation == "CloneVM_Task" {
		body = f.lab.retargetDiskEdits(this, method, body)
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	reply := httptest.NewRecorder()
	switch applied.Effect {
	case "hang":
		wait()
		panic(http.ErrAbortHandler)
	case "ignore":
		fmt.Fprintf(reply, soapEnvelope, fmt.Sprintf(`<%sResponse xmlns="urn:vim25"/>`, c.Operation))
	case "unavailable":
		reply.WriteHeader(http.StatusServiceUnavailable)
	case "refuse":
		if isRest {
			reply.WriteHeader(http.StatusForbidden)
		} else {
			writeFault(reply, namedFault(applied.Fault, this), applied.Fault, "The simulator was told to refuse this.")
		}
	case "failTask", "holdTask":
		label := envelope.find("operationID").Text
		task := f.lab.standInTask(c.Operation, this, label, body, applied, released)
		fmt.Fprintf(reply, soapEnvelope, fmt.Sprintf(taskReply, c.Operation, task.Value))
	default:
		if isRest {
			f.serveRest(reply, r, c.Operation, body)
		} else {
			f.serveSoap(reply, r, c.Operation, this)
		}
	}
	switch applied.Effect {
	case "holdReply":
		wait()
	case "loseReply":
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func (f *front) serveSoap(reply http.ResponseWriter, r *http.Request, operation string, this types.ManagedObjectReference) {
	vm, isVM := f.lab.registry().Get(this).(*simulator.VirtualMachine)
	if isVM && soapChange.MatchString(operation) {
		var files []string
		connected := true
		f.lab.context().WithLock(vm, func() {
			connected = vm.Runtime.ConnectionState == types.VirtualMachineConnectionStateConnected
			for _, disk := range disks(vm) {
				files = append(files, disk.File)
			}
		})
		if !connected {
			writeFault(reply, new(types.HostNotConnected), "HostNotConnected", "The host is not connected.")
			return
		}
		// vCenter deletes every attached disk with its VM; the simulator, only the VM's directory.
		if operation == "Destroy_Task" {
			f.Lock()
			f.destroyedDisks = append(f.destroyedDisks, files...)
			f.Unlock()
		}
	}
	f.lab.service.ServeMux.ServeHTTP(reply, r)
}

func (f *front) serveRest(reply *httptest.ResponseRecorder, r *http.Request, operation string, body []byte) {
	f.restTurn.Lock()
	defer f.restTurn.Unlock()
	f.lab.service.ServeMux.ServeHTTP(reply, r)
	if reply.Code != http.StatusOK {
		return
	}
	var plain struct{ Value string }
	_ = json.Unmarshal(reply.Body.Bytes(), &plain)
	if strings.HasSuffix(operation, "action=deploy") {
		var ovf struct {
			Value struct {
				Resource struct{ ID string } `json:"resource_id"`
			}
		}
		_ = json.Unmarshal(reply.Body.Bytes(), &ovf)
		f.lab.completeDeployment(cmp.Or(plain.Value, ovf.Value.Resource.ID), body)
	}
	f.Lock()
	defer f.Unlock()
	switch operation {
	case "POST " + restSession:
		f.restSessions[plain.Value] = true
	case "DELETE " + restSession:
		delete(f.restSessions, r.Header.Get(restSessionHeader))
	}
}

// completeDeployment does what the API reference promises of a deployment and the simulator omits:
// the result is a VM and not a template, and carries the description.
func (l *lab) completeDeployment(id string, request []byte) {
	var asked struct {
		Spec struct{ Description string }
		Ovf  struct{ Annotation string } `json:"deployment_spec"`
	}
	check(json.Unmarshal(request, &asked))
	if vm, ok := l.registry().Get(vmReference(id)).(*simulator.VirtualMachine); ok {
		l.registry().AtomicUpdate(l.context(), vm, []types.PropertyChange{
			{Name: "config.annotation", Val: cmp.Or(asked.Spec.Description, asked.Ovf.Annotation)},
			{Name: "config.template", Val: false},
		})
	}
}

func vmReference(id string) types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: "VirtualMachine", Value: id}
}

const (
	soapEnvelope = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsi="` +
		schemaInstance + `"><s:Body>%s</s:Body></s:Envelope>`
	taskReply = `<%[1]sResponse xmlns="urn:vim25"><returnval type="Task">%[2]s</returnval></%[1]sResponse>`
)

func writeFault(w http.ResponseWriter, fault types.BaseMethodFault, kind, message string) {
	var text, detail bytes.Buffer
	check(xml.EscapeText(&text, []byte(message)))
	check(xml.NewEncoder(&detail).EncodeElement(fault, xml.StartElement{
		Name: xml.Name{Space: "urn:vim25", Local: kind + "Fault"},
		Attr: []xml.Attr{{Name: xml.Name{Local: "xsi:type"}, Value: kind}},
	}))
	w.WriteHeader(http.StatusInternalServerError)
	fmt.Fprintf(w, soapEnvelope, fmt.Sprintf(
		`<s:Fault><faultcode>ServerFaultCode</faultcode><faultstring>%s</faultstring><detail>%s</detail></s:Fault>`,
		&text, &detail))
}

func wait(task *object.Task, err error) *types.TaskInfo {
	check(err)
	return must(task.WaitForResult(background))
}
