// Command vcsim serves govmomi's vCenter simulator on loopback, for tests and the demo.
//
// Clients reach it through a front that checks each SOAP request against the API's schema, counts
// calls and injects faults. A second, plain HTTP port takes the commands in control.go.
package main

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/signal"
	"syscall"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/find"
	_ "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/cluster/simulator"
	"github.com/vmware/govmomi/vapi/rest"
	_ "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

const (
	user     = "capstan@vsphere.local"
	password = "simulated"
	// The simulator and the control port act as this user, so that they are never counted.
	operator = "operator"
)

var background = context.Background()

// lab is the simulator, with the operator's connections to it.
type lab struct {
	service *simulator.Service
	soap    *govmomi.Client
	rest    *rest.Client
	finder  *find.Finder
	front   *front
	guests  *guests
}

func main() {
	announce := flag.String("announce", "", "file to write the addresses to once serving")
	flag.Parse()
	if err := serve(*announce); err != nil {
		log.Fatal(err)
	}
}

func serve(announce string) error {
	model := simulator.VPX()
	model.Host, model.ClusterHost, model.Machine, model.Autostart = 0, 2, 1, false
	// The default claims to be 6.5, which has no cluster modules.
	model.ServiceContent.About.Version = "8.0.3"
	defer model.Remove()
	if err := model.Create(); err != nil {
		return err
	}
	l := &lab{service: model.Service}
	l.front = newFront(l)
	l.service.TLS = new(tls.Config)
	l.service.RegisterEndpoints = true
	l.service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(operator, password)}
	l.registry().SessionManager().ValidLogin = func(login *types.Login) bool {
		return login.UserName == operator && login.Password == password || l.front.accepts(login)
	}
	if err := l.connect(l.service.NewServer().URL); err != nil {
		return err
	}
	if err := l.makeTemplate(); err != nil {
		return err
	}
	l.guests = watchGuests(l)
	replaceMethods(l)

	public := httptest.NewUnstartedServer(l.front)
	public.StartTLS()
	control := httptest.NewServer(http.HandlerFunc(l.control))
	short, long := sha1.Sum(public.Certificate().Raw), sha256.Sum256(public.Certificate().Raw)
	addresses, err := json.Marshal(map[string]string{
		"server":  public.Listener.Addr().String(),
		"control": control.URL,
		"sha1":    hex.EncodeToString(short[:]),
		"sha256":  hex.EncodeToString(long[:]),
	})
	if err != nil {
		return err
	}
	fmt.Println(string(addresses))
	if announce != "" {
		if err := os.WriteFile(announce, addresses, 0o600); err != nil {
			return err
		}
	}
	stop, cancel := signal.NotifyContext(background, syscall.SIGINT, syscall.SIGTERM)
	defer cancel()
	<-stop.Done()
	return nil
}

func (l *lab) connect(address *url.URL) (err error) {
	if l.soap, err = govmomi.NewClient(background, address, true); err != nil {
		return err
	}
	l.rest = rest.NewClient(l.soap.Client)
	if err = l.rest.Login(background, address.User); err != nil {
		return err
	}
	l.finder = find.NewFinder(l.soap.Client)
	l.finder.SetDatacenter(must(l.finder.DefaultDatacenter(background)))
	return nil
}

func (l *lab) registry() *simulator.Registry { return l.service.Context.Map }

// context gives a fresh identity for the simulator's re-entrant locks.
func (l *lab) context() *simulator.Context {
	fresh := *l.service.Context
	return &fresh
}

// must ends the request being served; the control port turns the panic into an error reply.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
