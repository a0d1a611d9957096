package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

var standIns atomic.Int64

func namedFault(name string, object types.ManagedObjectReference) types.BaseMethodFault {
	if name == "NoPermission" {
		return &types.NoPermission{Object: &object, PrivilegeId: "VirtualMachine.Inventory.Delete"}
	}
	kind, ok := typeNamed(name)
	if !ok {
		panic(fmt.Errorf("no fault type is named %q", name))
	}
	return reflect.New(kind).Interface().(types.BaseMethodFault)
}

// standInTask answers a call with a task that fails, or that runs until released and only then
// does the work, whether or not its caller is still there.
func (l *lab) standInTask(operation string, entity types.ManagedObjectReference, label string,
	request []byte, applied rule, released chan struct{}) types.ManagedObjectReference {
	verb := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(operation, "_Task"), "VM"))
	task := simulator.CreateTask(entity, verb, nil)
	task.Self = types.ManagedObjectReference{Type: "Task", Value: fmt.Sprint("task-s", standIns.Add(1))}
	task.Info.Key, task.Info.Task, task.Info.Name = task.Self.Value, task.Self, operation
	task.Info.State = types.TaskInfoStateRunning
	task.Info.Reason = &types.TaskReasonUser{UserName: user}
	if !applied.Unlabelled {
		task.Info.ActivationId = label
	}
	l.registry().Put(task)
	go func() {
		var outcome types.TaskInfo
		if applied.Effect == "failTask" {
			outcome.State = types.TaskInfoStateError
			outcome.Error = &types.LocalizedMethodFault{
				Fault:            namedFault(applied.Fault, entity),
				LocalizedMessage: "The simulator was told to fail this.",
			}
		} else {
			<-released
			outcome = l.replay(request)
		}
		changes := []types.PropertyChange{{Name: "info.state", Val: outcome.State}, {Name: "info.result", Val: outcome.Result}}
		if outcome.Error != nil {
			changes = append(changes, types.PropertyChange{Name: "info.error", Val: *outcome.Error})
		}
		l.registry().AtomicUpdate(l.context(), task, changes)
	}()
	return task.Self
}

// replay makes a call as the operator and waits for its task.
func (l *lab) replay(request []byte) types.TaskInfo {
	r := httptest.NewRequest(http.MethodPost, "/sdk", bytes.NewReader(request))
	for _, cookie := range l.soap.Jar.Cookies(l.soap.URL()) {
		r.AddCookie(cookie)
	}
	reply := httptest.NewRecorder()
	l.service.ServeMux.ServeHTTP(reply, r)
	if envelope, _, err := parseCall(reply.Body.Bytes()); err == nil {
		reference := types.ManagedObjectReference{Type: "Task", Value: envelope.find("returnval").Text}
		if task, ok := l.registry().Get(reference).(*simulator.Task); ok {
			task.Wait()
			return task.Info
		}
	}
	return types.TaskInfo{
		State: types.TaskInfoStateError,
		Error: &types.LocalizedMethodFault{Fault: new(types.SystemError), LocalizedMessage: reply.Body.String()},
	}
}
