provider "aws" {
  region                      = "eu-west-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
variable "none" { default = null }
module "app" {
  source   = "./m"
  for_each = toset(["a\"$${b}é\u001b"])
  max      = var.none
}
