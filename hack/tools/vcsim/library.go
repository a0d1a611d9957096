package main

import (
	"net/url"
	"strings"

	"github.com/vmware/govmomi/vapi/library"
	"github.com/vmware/govmomi/vapi/vcenter"
	"github.com/vmware/govmomi/vim25/soap"
)

const libraryName = "images"

// One CPU, one 1 GiB disk and no network.
const descriptor = `<Envelope xmlns="http://schemas.dmtf.org/ovf/envelope/1" xmlns:ovf="http://schemas.dmtf.org/ovf/envelope/1"
 xmlns:rasd="http://schemas.dmtf.org/wbem/wscim/1/cim-schema/2/CIM_ResourceAllocationSettingData">
<References><File ovf:id="file" ovf:href="root.vmdk"/></References>
<DiskSection><Info/><Disk ovf:diskId="root" ovf:fileRef="file" ovf:capacity="1" ovf:capacityAllocationUnits="byte * 2^30"/></DiskSection>
<VirtualSystem ovf:id="node"><Info/><Name>node</Name>
<OperatingSystemSection ovf:id="101"><Info/></OperatingSystemSection>
<VirtualHardwareSection><Info/><System/>
<Item><rasd:ElementName>cpu</rasd:ElementName><rasd:InstanceID>1</rasd:InstanceID><rasd:ResourceType>3</rasd:ResourceType><rasd:VirtualQuantity>1</rasd:VirtualQuantity></Item>
<Item><rasd:ElementName>scsi</rasd:ElementName><rasd:InstanceID>2</rasd:InstanceID><rasd:Address>0</rasd:Address><rasd:ResourceSubType>lsilogic</rasd:ResourceSubType><rasd:ResourceType>6</rasd:ResourceType></Item>
<Item><rasd:ElementName>disk</rasd:ElementName><rasd:InstanceID>3</rasd:InstanceID><rasd:AddressOnParent>0</rasd:AddressOnParent><rasd:HostResource>ovf:/disk/root</rasd:HostResource><rasd:Parent>2</rasd:Parent><rasd:ResourceType>17</rasd:ResourceType></Item>
</VirtualHardwareSection></VirtualSystem></Envelope>`

// createLibraryItem adds an item of type "ovf" or "vm-template" to the library.
func (l *lab) createLibraryItem(name, kind string) string {
	manager := library.NewManager(l.rest)
	if _, err := manager.GetLibraryByName(background, libraryName); err != nil {
		datastore := must(l.finder.DefaultDatastore(background)).Reference()
		must(manager.CreateLibrary(background, library.Library{
			Name: libraryName, Type: "LOCAL",
			Storage: []library.StorageBacking{{DatastoreID: datastore.Value, Type: "DATASTORE"}},
		}))
	}
	id := must(manager.GetLibraryByName(background, libraryName)).ID
	if kind == library.ItemTypeVMTX {
		item := must(vcenter.NewManager(l.rest).CreateTemplate(background, vcenter.Template{
			Name: name, Library: id, SourceVM: l.vm("/DC0/vm/" + templateName).Reference().Value,
			Placement: &library.Placement{
				Folder:       must(l.finder.DefaultFolder(background)).Reference().Value,
				ResourcePool: must(l.finder.DefaultResourcePool(background)).Reference().Value,
			},
		}))
		// Otherwise its backing template would be found first, under the same name.
		wait(l.vm(name).Rename(background, "backing-"+name))
		return item
	}
	item := must(manager.CreateLibraryItem(background, library.Item{Name: name, LibraryID: id, Type: library.ItemTypeOVF}))
	session := must(manager.CreateLibraryItemUpdateSession(background, library.Session{LibraryItemID: item}))
	file := must(manager.AddLibraryItemFile(background, session, library.UpdateFile{
		Name: "node.ovf", SourceType: "PUSH", Size: int64(len(descriptor)),
	}))
	upload := soap.DefaultUpload
	upload.ContentLength = int64(len(descriptor))
	upload.Headers = map[string]string{restSessionHeader: session}
	check(l.rest.Upload(background, strings.NewReader(descriptor), must(url.Parse(file.UploadEndpoint.URI)), &upload))
	check(manager.CompleteLibraryItemUpdateSession(background, session))
	return item
}
