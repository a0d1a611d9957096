# Joins the pieces of this instance's bootstrap data into $target, which the next part of the user
# data includes. It runs on every boot. The provider puts region, store, target and names ahead.
# shellcheck shell=bash disable=SC2154
set -euo pipefail
umask 077

say() { echo "bootstrap data: $*" >&2; }

read_piece() {
  if [ "$store" = ssm ]; then
    aws ssm get-parameter --region "$region" --name "$1" --with-decryption \
      --query Parameter.Value --output text
  else
    aws secretsmanager get-secret-value --region "$region" --secret-id "$1" \
      --query SecretBinary --output text
  fi
}

delete_piece() {
  if [ "$store" = ssm ]; then
    aws ssm delete-parameter --region "$region" --name "$1"
  else
    aws secretsmanager delete-secret --region "$region" --secret-id "$1" \
      --force-delete-without-recovery
  fi
}

# The network and the instance profile's key can both come late.
read_patiently() {
  local pause piece
  for pause in 0 1 2 4 8 15 30 60 60; do
    sleep "$pause"
    if piece=$(read_piece "$1"); then
      printf %s "$piece"
      return
    fi
  done
  say "cannot read $1; check the instance profile, and that $store can be reached"
  return 1
}

if [ -e "$target" ]; then
  exit 0
fi
if ! command -v aws >/dev/null; then
  say "this image lacks the AWS CLI; add it, or set cloudInit.insecureSkipSecretsManager"
  exit 1
fi

trap 'rm -f "$target.gz" "$target.new"' EXIT
for name in "${names[@]}"; do
  read_patiently "$name" | base64 -d
done >"$target.gz"
gzip -dc "$target.gz" >"$target.new"
mv "$target.new" "$target"
rm -f "$target.gz"

for name in "${names[@]}"; do
  delete_piece "$name" >/dev/null || say "$name is left for the provider to delete"
done

# cloud-init looked for the file before it ran this script.
systemctl restart cloud-init
